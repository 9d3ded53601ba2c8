"""The cleaning of Phan, Nguyen and Nguyen (2023), in time linear in the text."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, tee

import numpy as np
from numba import njit

from linktrial.features.text.utf8 import (
    PUNCTUATION,
    SPACE,
    Bytes,
    Offsets,
    character_at,
    character_kinds,
    joined,
)

_OPEN, _CLOSE, _BLANK = b"{} "
# As in MediaWiki, a comment that is never closed runs to the end.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def clean_texts(texts: Iterable[str]) -> Iterator[str]:
    """Each text without comments, `{{templates}}`, punctuation and repeated spaces.

    A text of which nothing would be left is kept as it is, as in the authors' notebook.
    """
    originals, sources = tee(texts)
    for data, offsets in joined(_COMMENT.sub("", text) if "<" in text else text for text in sources):
        ends = _clean_in_place(data, offsets, character_kinds())
        view = data.data
        for start, stop in pairwise(ends.tolist()):
            original = next(originals)
            yield str(view[start:stop], "utf-8") or original


@njit(cache=True, nogil=True)
def _clean_in_place(data: Bytes, offsets: Offsets, kinds: Bytes) -> Offsets:
    ends = np.zeros_like(offsets)
    for k in range(len(offsets) - 1):
        text = data[offsets[k] : offsets[k + 1]]
        text = text[: _drop_templates(text)]
        ends[k + 1] = ends[k] + _copy_words(text, data[ends[k] :], kinds)
    return ends


@njit(cache=True)
def _drop_templates(text: Bytes) -> int:
    """Algorithms 1 and 2, in place. Returns the new length."""
    opening = closing = 0
    for at in range(len(text)):
        opening += text[at] == _OPEN
        closing += text[at] == _CLOSE
    if opening + closing == 0:
        return len(text)
    # Algorithm 1 deletes the first surplus "{" or the last surplus "}": skip them instead.
    opening_to_skip, closing_to_keep = opening - closing, opening
    depth = size = 0
    for at in range(len(text)):
        byte = text[at]
        if byte == _OPEN:
            depth += opening_to_skip <= 0
            opening_to_skip -= 1
        elif byte == _CLOSE:
            depth -= closing_to_keep > 0 and depth > 0
            closing_to_keep -= 1
        elif depth == 0:
            text[size] = byte
            size += 1
    return size


@njit(cache=True)
def _copy_words(text: Bytes, out: Bytes, kinds: Bytes) -> int:
    """Copy without punctuation and with single spaces. Returns the length written."""
    at = size = 0
    after_space = True
    while at < len(text):
        point, width = character_at(text, at)
        kind = kinds[point]
        is_space = kind == SPACE
        # Write first and count after: a branch on spaces would be mispredicted at every word.
        out[size] = _BLANK if is_space else text[at]
        keep = (kind != PUNCTUATION) & ~(is_space & after_space)
        after_space = is_space | (after_space & ~keep)
        size += keep
        if width > 1 and keep and not is_space:
            for step in range(1, width):
                out[size] = text[at + step]
                size += 1
        at += width
    return size - (after_space and size > 0)
