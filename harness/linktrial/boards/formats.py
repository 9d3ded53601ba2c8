"""Leaderboards as Markdown, LaTeX and a flat table."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from linktrial.boards.sections import LEGEND, Section, one_line
from linktrial.boards.standings import Board
from linktrial.intervals import Difference, Estimate
from linktrial.metrics import TESTED

_MARKDOWN = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {char: f"\\{char}" for char in "\\`*_[]|~$#"}
)
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "≤": r"$\le$", '"': "''"}
    # After a line's \\, these two would be read as its arguments.
    | {"[": "{[}", "*": "{*}"}
)


def _md(value: object) -> str:
    return one_line(value).translate(_MARKDOWN)


def _tex(value: object) -> str:
    return one_line(value).translate(_LATEX)


def markdown(sections: Sequence[Section]) -> str:
    parts = ["# Leaderboards", _md(LEGEND)]
    for section in sections:
        parts += [f"## {_md(section.title)}", _md(section.about)]
        parts += [f"> {_md(warning)}" for warning in section.warnings]
        rule = ["---:" if numeric else "---" for numeric in section.numeric]
        lines = [map(_md, section.header), rule, *(map(_md, cells) for cells in section.cells)]
        parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
        parts.append("\n".join(f"- {_md(note)}" for note in section.notes))
        if section.board:
            # Each line starts with a program's name, so none can close the fence.
            parts.append("\n".join(["```sh", *(one_line(row.command) for row in section.board.rows), "```"]))
    return "\n\n".join(filter(None, parts)) + "\n"


def latex(sections: Sequence[Section]) -> str:
    tables = ("\n".join(_latex_table(section)) for section in sections if section.cells)
    return "\n\n".join([r"% Needs \usepackage{booktabs,adjustbox}", *tables]) + "\n"


def _latex_table(section: Section) -> Iterator[str]:
    caption = [f"{section.title}.", section.about, *section.warnings, *section.notes]
    yield r"\begin{table*}"
    yield r"\centering"
    yield rf"\caption{{{_tex(' '.join([*caption, LEGEND] if section.board else caption))}}}"
    yield r"\begin{adjustbox}{max width=\textwidth}"
    yield rf"\begin{{tabular}}{{{''.join('r' if numeric else 'l' for numeric in section.numeric)}}}"
    yield r"\toprule"
    yield " & ".join(map(_tex, section.header)) + r" \\ \midrule"
    for cells in section.cells:
        texts = (
            _tex(cell.text) + rf" {{\scriptsize ({_tex(cell.aside)})}}" * bool(cell.aside) for cell in cells
        )
        yield " & ".join(texts) + r" \\"
    yield from (r"\bottomrule", r"\end{tabular}", r"\end{adjustbox}", r"\end{table*}")


def flat_table(boards: Sequence[Board]) -> pl.DataFrame:
    """A line for each row of each board, at full precision."""
    lines = []
    for board in boards:
        for row in board.rows:
            line: dict[str, Any] = {"dataset": board.title}
            line |= {name: getattr(board, name) for name in ("split", "fingerprint", "metric")}
            line |= {name: getattr(row, name) for name in ("rank", "method", "settings", "tied_with_best")}
            for metric in TESTED:
                names = [metric, *(f"{metric}_{part}" for part in Estimate._fields[1:])]
                line |= zip(names, row.metrics.get(metric) or [None] * 4, strict=True)
            names = [f"against_best_{part}" for part in Difference._fields]
            line |= zip(names, row.against_best or [None] * 4, strict=True)
            line["seeds"] = len(row.seeds)
            costs = ("seconds", "cpu_seconds", "warm_cache", "peak_memory_mb", "memory_is_bound", "trials")
            line |= {name: getattr(row, name) for name in ("seed_deviation", *costs, "command")}
            lines.append(line | {"shortcuts": " ".join(one.name for one in board.shortcuts)})
    return pl.DataFrame(lines, infer_schema_length=None)
