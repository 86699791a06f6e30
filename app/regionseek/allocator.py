"""Settings for glibc's allocator, which by default suits neither pictures nor many threads."""

import ctypes
import os
import platform

# By variable: the parameter's number in malloc.h, and its value.
SETTINGS = {
    "MALLOC_MMAP_THRESHOLD_": (-3, 32 << 20),
    "MALLOC_TRIM_THRESHOLD_": (-1, 64 << 20),
    "MALLOC_ARENA_MAX": (-8, 2),
}


def keep_freed_memory() -> None:
    """In this process and its children, unless the operator has set the variables.

    Returning each picture's buffers to the kernel, and faulting them in again, takes a quarter of the time of
    describing one. Few arenas bound what is kept, which would otherwise grow with the number of threads.
    """
    for variable, (parameter, value) in SETTINGS.items():
        if variable not in os.environ and (glibc := _glibc()):
            os.environ[variable] = str(value)
            glibc.mallopt(parameter, value)  # The variables are read only as a process starts.


def return_freed_memory() -> None:
    """After work that needed much memory once, and will not again."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
