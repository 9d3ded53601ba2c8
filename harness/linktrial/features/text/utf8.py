"""Texts as UTF-8 bytes, the form in which the numba kernels read them."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]

LETTER, IDEOGRAPH, SPACE, PUNCTUATION = range(4)

_CHUNK_BYTES = 1 << 20  # stays in the processor's cache from one pass to the next
_IDEOGRAPHS = [(0x3040, 0x3100), (0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, 0x40000)]


@cache
def character_kinds() -> Bytes:
    """The kind of every code point.

    Punctuation is Unicode's categories P and S. The usual `[^\\w\\s]` would also take the
    combining marks that spell the vowels of Hindi, Thai or Arabic.
    """
    kinds = np.full(0x110000, LETTER, np.uint8)
    for start, stop in _IDEOGRAPHS:
        kinds[start:stop] = IDEOGRAPH
    for point in range(0x20000):  # the planes above hold no space or punctuation
        character = chr(point)
        if character.isspace():
            kinds[point] = SPACE
        elif unicodedata.category(character)[0] in "PS":
            kinds[point] = PUNCTUATION
    return kinds


def joined(texts: Iterable[str]) -> Iterator[tuple[Bytes, Offsets]]:
    """Runs of texts, joined: text k of a run is `data[offsets[k]:offsets[k + 1]]`."""
    data, offsets = bytearray(), [0]
    for text in texts:
        if len(data) >= _CHUNK_BYTES:
            yield np.frombuffer(data, np.uint8), np.array(offsets)
            data, offsets = bytearray(), [0]
        data += text.encode(errors="replace")
        offsets.append(len(data))
    yield np.frombuffer(data, np.uint8), np.array(offsets)


# numba recompiles a caller only when its own file changes: edit cleaner.py and words.py along with this.
@njit(cache=True, inline="always")
def character_at(text: Bytes, at: int) -> tuple[int, int]:
    """The code point that starts at a byte, and its width in bytes."""
    point = int(np.int64(text[at]))
    if point < 0x80:
        return point, 1
    width = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
    point &= 0x7F >> width
    for step in range(1, width):
        point = point << 6 | int(np.int64(text[at + step])) & 0x3F
    return point, width
