from datetime import UTC, datetime

import polars as pl
import pytest

from linktrial import InputError
from linktrial.tables import read_table

MOMENTS = [datetime(2020, 1, 15, 10, 20, tzinfo=UTC), datetime(2021, 2, 3, 15, 0, tzinfo=UTC)]
SECONDS = [moment.timestamp() for moment in MOMENTS]
DAYS = [second // 86_400 for second in SECONDS]


def times(values, spelling=None, name="date"):
    return read_table(pl.DataFrame({name: values})).times(name, spelling)


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%Y",
    ],
)
def test_dates(pattern):
    assert times([moment.strftime(pattern) for moment in MOMENTS]).values.tolist() == DAYS


@pytest.mark.parametrize(
    "values",
    [
        MOMENTS,
        ["2020-01-15 10:20:00", "2021-02-03T15:00"],
        ["2020-01-15T10:20:00.000Z", "2021-02-03T17:00:00+02:00"],
        ["1/15/2020 10:20 AM", "2/3/2021 3:00 PM"],
        ["Wed, 15 Jan 2020 10:20:00 GMT", "Wed, 3 Feb 2021 15:00:00 GMT"],
        SECONDS,
        [f"{second:.0f},0" for second in SECONDS],
        [int(second) * 10**3 for second in SECONDS],
        [int(second) * 10**9 for second in SECONDS],
    ],
)
def test_moments(values):
    assert (times(values).values * 86_400).tolist() == pytest.approx(SECONDS, abs=1e-4)


def test_years_months_and_plain_numbers():
    assert times([1970, 1971]).values.tolist() == [0, 365]
    assert times(["1970-01", "1970-02"]).values.tolist() == [0, 31]
    assert times([197001, 197002]).values.tolist() == [0, 31]
    plain = times(["0", "36.5", "2000"])
    assert (plain.values.tolist(), plain.dated) == ([0, 36.5, 2000], False)


@pytest.mark.parametrize(
    ("values", "cause", "spelling"),
    [
        (["01/01/2020", "03/02/2021"], "row 2: '03/02/2021' .* day or month first", "%d/%m/%Y"),
        (["15/01/20", "03/02/21"], "row 1: .* known spelling", "%d/%m/%y"),
        (["43845", "44230"], "spreadsheet", "excel"),
    ],
)
def test_a_doubt_is_a_message_that_an_option_settles(values, cause, spelling):
    with pytest.raises(InputError, match=cause):
        times(values)
    assert times(values, spelling).values[1] == DAYS[1]


@pytest.mark.parametrize(
    "values",
    [
        ["2020-01-15", "2020-02-30"],
        ["15/01/2020", "01/16/2020"],
        ["1", "nan", "3"],
        ["1", "inf", "3"],
        ["1", None],
    ],
)
def test_a_bad_time_names_its_row(values):
    with pytest.raises(InputError, match="row 2"):
        times(values)
