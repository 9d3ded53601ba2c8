"""Rows as Python prints them, such as `(1, 2)` or `['a', 'b']`, to tab-separated text."""

import re

import polars as pl

# A string, a dict of attributes, or a bare value with perhaps a call in it, as in np.int64(7).
_ITEM = r"""\s*(?:'[^']*'|"[^"]*"|\{.*\})\s*|(?:\([^()]*\)|[^,()\[\]])+"""
# The square brackets of a list may stand before the first row and after the last.
_ROW = rf"^\s*\[?[(\[]((?:{_ITEM})(?:,(?:{_ITEM}))+)[)\]][\s,\]]*$"
_LIST = rb"\s*\[\s*[(\[][^\n]*?[)\]], ?[(\[]"


def as_tabs(data: bytes, head: list[str]) -> bytes | None:
    """None unless most of the first lines, `head`, are such rows."""
    if re.match(_LIST, data[:1000]):
        data = re.sub(rb"([)\]]), ?([(\[])", rb"\1\n\2", data)
        head = data[:10_000].decode(errors="ignore").split("\n")
    opened = [line for line in head if line.lstrip().startswith(("(", "["))]
    if not opened or pl.Series(opened).str.contains(_ROW).sum() <= len(head) / 2:
        return None
    line, item = pl.first(), pl.element().str.strip_chars()
    value = item.str.replace(r"^np\.\w+\((.*)\)$", "$1").str.replace(r"""^['"](.*)['"]$""", "$1")
    row = pl.coalesce(line.str.extract(_ROW), line).str.extract_all(_ITEM).list.eval(value).list.join("\t")
    text: str = pl.DataFrame([data.decode().split("\n")]).select(row.str.join("\n")).item()
    return text.encode()
