import faiss
import numpy as np
import pytest

from regionseek.index import lists
from regionseek.index.lists import Lists


def test_a_faiss_that_copies_its_lists_is_refused_before_freed_memory_is_read(monkeypatch):
    def copying(saved):
        reader = faiss.VectorIOReader()
        faiss.copy_array_to_vector(saved, reader.data)
        return reader

    arrays = Lists.of(np.array([7, 3, 7]), np.arange(3), np.ones(3)).arrays()
    monkeypatch.setattr(lists, "in_place", copying)
    with pytest.raises(RuntimeError, match="copied"):
        Lists(arrays)
