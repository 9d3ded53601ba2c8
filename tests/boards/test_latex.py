import re
import shutil
import subprocess

import pytest

from linktrial.boards.latex import latex
from linktrial.boards.sections import Cell, Section

NAMES = ["a&b_c%", "[x]*", "--flag", "}} \\end{table*}", "José", "Wałęsa", "東京", "long_" * 30]


def section(names):
    cells = [[Cell(name, None, "aside"), Cell(f"0.{k:04}", k)] for k, name in enumerate(names)]
    return Section("#1 東京", "About.", ["method", "AUC"], cells, notes=["The note."])


def test_a_long_board_goes_on_in_further_tables_with_each_row_once():
    text = latex([section([f"team {k}" for k in range(45)])])
    assert (text.count(r"\begin{table*}"), text.count("continued"), text.count("The note.")) == (3, 2, 1)
    assert re.findall(r"team (\d+)", text) == [str(k) for k in range(45)]


def test_only_what_pdflatex_lacks_gets_a_stand_in():
    text = latex([section(NAMES)])
    for expected in ("José &", r"Wał\boardtext{ę}{e}sa", r"\boardtext{東京}{??}", r"-\mbox{}-flag"):
        assert expected in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_it_compiles(tmp_path):
    body = latex([section(NAMES), section(["".join(map(chr, range(k, k + 20))) for k in range(0, 600, 20)])])
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
