import shutil

import pytest

import linktrial

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET).new_page()


def test_the_page_in_a_browser(page, runs, hostile, tmp_path):
    (board,) = linktrial.leaderboard(runs, tmp_path / "out").boards
    address = (tmp_path / "out" / "leaderboard.html").as_uri()
    events, requests = [], []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    table = page.locator("table").first

    def column(number):
        return table.locator(f"td:nth-child({number})").evaluate_all(
            "all => all.map(td => td.firstChild.data.trim())"
        )

    assert column(2) == [row.method for row in board.rows]
    assert {*hostile} <= {*column(2)}
    assert page.locator("b, img").count() == 0

    values = sorted(column(5), key=float)
    for expected in (values, values[::-1]):
        table.get_by_role("button", name="average precision").click()
        assert column(5) == expected
    for _ in ("up", "down"):
        table.get_by_role("button", name="memory").click()
        assert column(10)[-len(hostile) :] == ["-"] * len(hostile)

    assert page.locator("figure").count() == 4
    table.get_by_text("random").hover()
    assert page.locator("g.lit title").all_text_contents() == ["random"] * 4

    page.set_viewport_size({"width": 360, "height": 640})
    for summary in page.locator("summary").all():
        summary.click()
    assert page.get_by_text("bench run --method random").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert (events, requests) == ([], [address])
