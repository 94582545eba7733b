"""NumPy arrays that lie in the spbench program's own memory."""

from __future__ import annotations

import ctypes
import functools
import mmap
import os
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

HUGE_PAGE = 2 << 20
MAP_FIXED = 0x10
MADV_COLLAPSE = 25


@functools.cache
def mapping_of(path: str, _serial: int) -> memoryview:
    """The serial number tells files apart that have had the same path."""
    libc = ctypes.CDLL(None, use_errno=True)
    libc.mmap.restype = ctypes.c_ssize_t
    file = os.open(path, os.O_RDWR)
    size = os.fstat(file).st_size
    # NumPy's own large arrays get huge pages, which need an aligned address.
    room = memoryview(mmap.mmap(-1, size + HUGE_PAGE, flags=mmap.MAP_PRIVATE))
    address = ctypes.addressof(ctypes.c_char.from_buffer(room))
    lead = -address % HUGE_PAGE
    place = ctypes.c_void_p(address + lead), ctypes.c_size_t(size)
    access = mmap.PROT_READ | mmap.PROT_WRITE
    failed = libc.mmap(*place, access, mmap.MAP_SHARED | MAP_FIXED, file, ctypes.c_long(0)) == -1
    os.close(file)
    if failed:
        raise MemoryError(f"cannot map the case's arrays: {os.strerror(ctypes.get_errno())}")
    libc.madvise(*place, MADV_COLLAPSE)
    return room[lead : lead + size]


def view(described: dict[str, Any]) -> Array:
    """An array that has no file is a new one of that form."""
    shape, dtype, order = described["shape"], described["dtype"], described["order"]
    if "file" not in described:
        return np.zeros(shape, dtype, order)
    memory = mapping_of(described["file"], described["serial"])
    return np.ndarray(shape, dtype, memory, described["offset"], order=order)
