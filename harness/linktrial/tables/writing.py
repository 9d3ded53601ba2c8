"""CSV for spreadsheets, in which users' text stays text."""

from pathlib import Path

import polars as pl

from linktrial import cache

# What a spreadsheet would run as a formula, even behind quotes of its own. Plain numbers are safe.
_FORMULA, _NUMBER = r"^['\s]*[=+\-@]", r"^[-+]?\d+(\.\d+)?$"


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    """Write the whole file or nothing. Text that looks like a formula gets a `'` before it."""
    text = pl.col(pl.String)
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    with cache.replacing(path) as scratch, scratch.open("wb") as file:
        frame.with_columns(pl.when(risky).then("'" + text).otherwise(text).name.keep()).write_csv(file)
