from regionseek.storage.packing import pack, viewed


def saved(index):
    """The index as a restart finds it: each part read from bytes, and the deletions replayed."""
    files = [memoryview(pack({"": part.block.arrays()})) for part in index.parts]
    restored = type(index).over([index.block.restored(viewed(file)[""]) for file in files])
    return restored.without([key for part in index.parts for key in part.block.keys[~part.live]])
