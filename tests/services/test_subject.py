import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from regionseek.services.subject import Subject


def test_two_searches_decode_their_pictures_side_by_side():
    both = threading.Barrier(2, timeout=5)

    def decode(*_, **__):
        both.wait()
        return SimpleNamespace(width=4, height=3)

    subjects = [Subject(SimpleNamespace(decode=decode), b"picture") for _ in range(2)]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(lambda subject: subject.size, subjects)) == [(4, 3)] * 2
