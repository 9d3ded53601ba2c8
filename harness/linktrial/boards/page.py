"""The HTML page: one file that needs no network."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from linktrial.boards import charts
from linktrial.boards.sections import LEGEND, Section


def page(sections: Sequence[Section]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(sections=sections, legend=LEGEND, plots=charts)
