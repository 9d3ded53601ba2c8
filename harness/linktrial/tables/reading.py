"""A file, its bytes or a data frame to a Table."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

import polars as pl

from linktrial.errors import InputError
from linktrial.tables import delimited
from linktrial.tables.names import count_usual
from linktrial.tables.table import Table

MOST_BYTES = 4 << 30
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"


def read_table(
    source: Path | str | bytes | pl.DataFrame,
    name: str | None = None,
    *,
    separator: str | None = None,
    header: bool | None = None,
    options: Collection[str] = (),
) -> Table:
    """Read delimited text (UTF-8), Parquet or JSON Lines, plain, gzipped or zipped.

    `name` is what messages call the table. `separator` (" " for any white space) and `header`
    are found from the content unless given. Text is kept as strings: ask the Table for types.
    `options` are the caller's `--option` keys, such as `header` or `label`, which messages may advise.
    """
    return replace(_table(source, name, separator, header, "header" in options), options=options)


def _table(
    source: Path | str | bytes | pl.DataFrame,
    name: str | None,
    separator: str | None,
    header: bool | None,
    header_option: bool,
) -> Table:
    if isinstance(source, pl.DataFrame):
        return _typed(source, name or "the data frame", "a data frame")
    name = name or ("the table" if isinstance(source, bytes) else str(source))
    try:
        data = _content(source, name)
        if data.startswith(b"PAR1"):
            return _typed(pl.read_parquet(data), name, "Parquet")
        if re.match(rb"\s*\{", data):
            return _typed(pl.read_ndjson(data, infer_schema_length=None), name, "JSON Lines")
        if re.match(rb"\s*\[\s*\{", data):
            return _typed(pl.read_json(data, infer_schema_length=None), name, "JSON")
        return _from_text(delimited.parse(data, name, separator, header), name, header, header_option)
    except (
        OSError,
        EOFError,
        UnicodeError,
        zlib.error,
        zipfile.BadZipFile,
        pl.exceptions.PolarsError,
    ) as error:
        cause = str(error).partition("\n")[0]
        if "utf-8" in cause.lower() or "utf8" in cause.lower():
            raise InputError(f"{name} is not UTF-8 text: save it as CSV UTF-8") from None
        raise InputError(f"cannot read {name}: {cause}") from None


def _content(source: Path | str | bytes, name: str) -> bytes:
    too_large = InputError(f"{name} is larger than {MOST_BYTES >> 30} GB, the limit for a table")
    if not isinstance(source, bytes):
        if Path(source).stat().st_size > MOST_BYTES:
            raise too_large
        source = Path(source).read_bytes()
    if source.startswith((_GZIP, _ZIP)):
        unpacked = io.BytesIO()
        with _unpacking(source, name) as stream:
            while unpacked.write(stream.read(1 << 24)):
                if unpacked.tell() > MOST_BYTES:
                    raise too_large
        source = unpacked.getvalue()
    return source.removeprefix(codecs.BOM_UTF8)


def _unpacking(packed: bytes, name: str) -> IO[bytes] | gzip.GzipFile:
    if packed.startswith(_GZIP):
        return gzip.open(io.BytesIO(packed))
    archive = zipfile.ZipFile(io.BytesIO(packed))
    files = [file for file in archive.infolist() if not file.is_dir() and "__MACOSX" not in file.filename]
    if len(files) != 1 or files[0].flag_bits & 1:
        raise InputError(f"{name} is a workbook, or a zip that is not one open file: save the table as CSV")
    return archive.open(files[0])


def _typed(frame: pl.DataFrame, name: str, layout: str) -> Table:
    if frame.is_empty():
        raise InputError(f"{name} has no rows")
    frame = frame.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    return Table(name, frame, pl.int_range(1, frame.height + 1, eager=True), layout=layout)


def _from_text(parsed: delimited.Parsed, name: str, header: bool | None, header_option: bool) -> Table:
    cells, names = parsed.cells, parsed.header
    filled = pl.sum_horizontal(pl.all().str.contains(r"\S"))
    comment = (filled == 1) & pl.first().str.contains(delimited.COMMENT).fill_null(False)
    keep = cells.select((filled > 0) & ~comment).to_series()
    rows = keep.arg_true() + parsed.first_row
    cells = cells.filter(keep)
    if names is None and header is None and _starts_with_names(cells, name, header_option):
        names = [(cell or "").strip() for cell in cells.row(0)]
        cells, rows = cells[1:], rows[1:]
    if names is not None:
        # Files that were joined end to end repeat their header.
        repeats = [pl.nth(index).eq_missing(cell) for index, cell in enumerate(names) if cell]
        keep = ~cells.select(pl.all_horizontal(repeats)).to_series()
        cells, rows = cells.filter(keep), rows.filter(keep)
    if cells.is_empty():
        raise InputError(f"{name} has no rows")
    given = names or [""] * cells.width
    cells.columns = list(_distinct(given))
    # A separator at the end of each row is not a column.
    while cells.width > 1 and not given[cells.width - 1] and cells[:, -1].is_null().all():
        cells = cells[:, :-1]
    return Table(name, cells, rows, names is not None, tuple(parsed.preamble), parsed.layout)


def _distinct(names: list[str]) -> Iterator[str]:
    """An unnamed column takes its number; a repeated name is marked, and stays ambiguous."""
    seen = set()
    for number, name in enumerate(names, 1):
        name = name or str(number)
        while name in seen:
            name += "'"
        seen.add(name)
        yield name


def _starts_with_names(cells: pl.DataFrame, name: str, header_option: bool) -> bool:
    """Whether a first row without two usual column names is a header all the same."""
    if cells.height < 2:
        return False
    first = [(cell or "").strip() for cell in cells.row(0)]
    if first == [str(number) for number in range(len(first))] and len(first) > 2:
        # pandas numbers unnamed columns; above anything but small numbers, that is no edge.
        return not cells[1:1000, -1].str.contains(r"^\s*\d{1,3}\s*$").any()
    has_digit = cells.head(1000).select(pl.all().str.contains(r"^\s*[-+.]?\d"))
    numeric = [column[1:].drop_nulls().all() and column[1:].any() for column in has_digit]
    words = [bool(cell) and not column[0] for cell, column in zip(first, has_digit, strict=True)]
    above_numbers = [(cell, word) for cell, word, n in zip(first, words, numeric, strict=True) if n]
    if above_numbers and all(word or not cell for cell, word in above_numbers):
        return True
    if above_numbers and not any(word for _, word in above_numbers):
        return False
    # Words and numbers above numbers, as in "Friends, 2020", are data only if the words are.
    odd = [cell for cell, word in above_numbers if word] or [cell for cell in first if cell]
    if cells[1:].select(pl.any_horizontal(pl.all().str.strip_chars().is_in(odd)).any()).item():
        return False
    if count_usual(first) and not above_numbers:
        return True
    raise InputError(
        f"{name}: the first row ({', '.join(cell[:30] for cell in first[:4])}) may be a title, a header or "
        "data; give the table a header with usual column names"
        + ", or add --option header=true or header=false"
        * header_option
    )
