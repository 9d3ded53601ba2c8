"""A column of dates, date-times, years or Unix numbers to plain numbers."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

_DAY = 86_400
# Unix numbers from 1973 to 2103 in one unit cannot be mistaken for another unit.
_UNIX_RANGE = (1e8, 4.2e9)
_UNIX_UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_EXCEL_DAYS_TO_1970 = 25_569

_CLOCKS = [
    "",
    *(
        f"{gap}{clock}{zone}"
        for gap in "T "
        for clock in ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
        for zone in ("", "%#z", " UTC", " GMT")
    ),
]
_CERTAIN = [
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *("%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y", "%a, %d %B %Y"),
]
_MONTHS = ["%Y-%m", "%Y/%m", "%B %Y"]
_ORDERS = {
    "day first": [f"%d{mark}%m{mark}%Y" for mark in "/-."],
    "month first": [f"%m{mark}%d{mark}%Y" for mark in "/-."],
}
_FIX = "name the spelling, such as --option time_format=%d/%m/%Y"


@dataclass(frozen=True)
class Times:
    """Days since 1970-01-01 (UTC) if `dated`, else numbers in the file's own unit."""

    values: NDArray[np.float64]
    dated: bool
    meaning: str


class UnreadableTime(ValueError):
    """The value at `index` is not a time, or could be two."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(reason)
        self.index = index


def parse_times(column: pl.Series, spelling: str | None = None) -> Times:
    """Read a column without gaps.

    `spelling` is a strftime pattern, `year`, `excel`, `number`, or a Unix unit: `s`, `ms`, `us`,
    `ns`. Without it the values must leave no doubt.
    """
    if isinstance(column.dtype, pl.Date | pl.Datetime):
        return Times(
            _days(column.cast(pl.Datetime("us")) if column.dtype == pl.Date else column), True, "dates"
        )
    if spelling and "%" in spelling:
        return _complete(_parse(column.cast(pl.String), [spelling], earliest=1), f"does not fit {spelling}")
    numbers = as_numbers(column)
    unread = ~np.isfinite(numbers)
    if not spelling and unread.mean() > 0.5:
        return _from_text(column.cast(pl.String))
    if unread.any():
        raise UnreadableTime(int(unread.argmax()), "is not a number like the other times")
    return _from_numbers(numbers, spelling or _unit(numbers, column.name))


def as_numbers(column: pl.Series) -> NDArray[np.float64]:
    """The column as floats, NaN where it holds none."""
    if column.dtype == pl.String:
        # A decimal comma, unless it could be grouping thousands.
        commas = column.filter(column.str.contains(",", literal=True))
        if not commas.str.contains(r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$").all():
            column = column.str.replace(",", ".", literal=True)
    return column.cast(pl.Float64, strict=False).to_numpy()


def _unit(numbers: NDArray[np.float64], name: str) -> str:
    low, high = numbers.min(), numbers.max()
    whole = bool((numbers % 1 == 0).all())
    if whole and low >= 1000 and high <= 2200 and (low >= 1600 or "year" in name.lower()):
        return "number" if name.lower() == "day" else "year"
    if whole and low >= 1800_01_01 and high <= 2200_12_31 and not np.isnan(_packed(numbers)).any():
        return "yyyymmdd"
    if whole and low >= 1800_01 and high <= 2200_12 and not np.isnan(_packed(numbers * 100 + 1)).any():
        return "yyyymm"
    for unit, per_second in _UNIX_UNITS.items():
        unix = (numbers >= _UNIX_RANGE[0] * per_second) & (numbers <= _UNIX_RANGE[1] * per_second)
        if unix.all():
            return unit
    if low >= 20_000 and high <= 60_000 and re.search("date|time|publi|creat", name.lower()):
        raise UnreadableTime(
            0,
            "may be a spreadsheet's date or a plain number: "
            "add --option time_format=excel or --option time_format=number",
        )
    return "number"


def _from_numbers(numbers: NDArray[np.float64], unit: str) -> Times:
    if unit == "number":
        return Times(numbers, False, "plain numbers")
    if unit in _UNIX_UNITS:
        times = Times(numbers / _UNIX_UNITS[unit] / _DAY, True, f"Unix time in {unit}")
    elif unit == "excel":
        times = Times(numbers - _EXCEL_DAYS_TO_1970, True, "spreadsheet dates")
    elif unit in ("yyyymmdd", "yyyymm"):
        times = Times(_packed(numbers if unit == "yyyymmdd" else numbers * 100 + 1), True, "dates")
    elif unit == "year":
        times = Times(_packed(numbers * 10_000 + 101), True, "years")
    else:
        known = ", ".join(["year", "excel", "number", *_UNIX_UNITS])
        raise UnreadableTime(0, f"cannot be read as {unit!r}: time_format is {known} or a pattern")
    outside = ~(np.abs(times.values) < 500_000)
    if outside.any():
        raise UnreadableTime(int(outside.argmax()), f"is out of range for {times.meaning}")
    return times


def _packed(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """Days for numbers such as 20240131."""
    return _parse(pl.Series(numbers).cast(pl.Int64, strict=False).cast(pl.String), ["%Y%m%d"])


def _from_text(column: pl.Series) -> Times:
    certain = [date + clock for date in _CERTAIN for clock in _CLOCKS] + _MONTHS
    days = _parse(column, certain)
    if not np.isnan(days).any():
        return Times(days, True, "dates")
    readings = {
        order: _parse(column, [date + clock for date in dates for clock in _CLOCKS] + certain)
        for order, dates in _ORDERS.items()
    }
    first, second = readings.values()
    if not np.isnan(first + second).any() and (first != second).any():
        raise UnreadableTime(int((first != second).argmax()), f"may be day or month first: {_FIX}")
    order = min(readings, key=lambda order: np.isnan(readings[order]).sum())
    return _complete(readings[order], f"is not a date in a known spelling: {_FIX}", f"dates, {order}")


def _complete(days: NDArray[np.float64], reason: str, meaning: str = "dates") -> Times:
    if np.isnan(days).any():
        raise UnreadableTime(int(np.isnan(days).argmax()), reason)
    return Times(days, True, meaning)


def _parse(column: pl.Series, patterns: list[str], earliest: int = 1000) -> NDArray[np.float64]:
    """Days, by as many patterns as it takes; from the first value that fits none, some are NaN."""

    def read(values: pl.Series, pattern: str) -> NDArray[np.float64]:
        if pattern in _MONTHS:
            values, pattern = values + " 1", pattern + " %d"
        moments = values.str.to_datetime(pattern, time_unit="us", strict=False)
        # Two digits would pass for a year of the first century, in any position.
        return np.where(moments.dt.year().to_numpy() >= earliest, _days(moments), np.nan)

    days = np.full(len(column), np.nan)
    while len(todo := np.flatnonzero(np.isnan(days))):
        rest = column.gather(todo)
        fits = next((p for p in patterns if not np.isnan(read(rest[:1], p)[0])), None)
        if fits is None:
            break
        days[todo] = read(rest, fits)
    return days


def _days(moments: pl.Series) -> NDArray[np.float64]:
    # Through seconds, so that a moment is the same float as its Unix number.
    days: NDArray[np.float64] = moments.dt.epoch("us").cast(pl.Float64).to_numpy() / 1e6 / _DAY
    return days
