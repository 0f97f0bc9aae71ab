import re
import shutil
import subprocess

import pytest

from accentlab.evaluation.intervals import Interval
from accentlab.report.outputs import write_results
from accentlab.report.tables import Exhibit, Spread


def test_text_is_escaped():
    latex = Exhibit("t", "50% & more", ["a_b", "UAR†"], [[r"[x] \input{y} $#~^<", -0.5]]).latex()
    assert r"{50\% \& more.}" in latex
    assert r"a\_b & UAR\dag{} \\" in latex
    assert r"{[}x{]} \textbackslash{}input\{y\} \$\#\textasciitilde{}\textasciicircum{}\textless{} & -0.500" in latex


def compile_document(directory, body, columns="onecolumn"):
    (directory / "paper.tex").write_text(
        rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert re.findall(r"(?:Overfull|Float too large).*\n.*", done.stdout) == []


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="LaTeX or Poppler is missing")
def test_intervals_and_deviations_stay_on_one_line(tmp_path):
    cells = [Interval(0.5, 0.4, 0.6), Interval(-0.1, -0.2, -0.05), Interval(-1500, -2000, -1000), Spread(0.5, 0.1)] * 2
    sheet = Exhibit("t", "Title", ["System", *["Devel UAR by speaker"] * len(cells)], [["name", *cells]])
    compile_document(tmp_path, sheet.latex())
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "paper.pdf", "-"], encoding="utf-8")
    for expected in ("[0.400,0.600]", "[-0.200,-0.050]", "[-2000.000,-1000.000]", "0.500±0.100"):
        assert text.replace(" ", "").count(expected) == 2


def test_continued_tables_repeat_the_columns_that_identify_a_row(invent, tmp_path):
    results = invent(systems=1, classes=["a class with a long name", "b"])
    results.separations[0].phones[0].strongest = results.separations[0].name = "a_long_name" * 3
    write_results(results, tmp_path)
    for name, keys in {
        "sounds": ["Class", "Phone", "Direction", "Replaced with"],
        "separation-phones": ["Phone", "Feature set"],
    }.items():
        latex = (tmp_path / f"tables/{name}.tex").read_text("utf-8").replace(r"\raggedright ", "")
        headers = re.findall(r"\\toprule\n(.*)", latex)
        assert len(headers) > 1
        assert [header.split(" & ")[: len(keys)] for header in headers] == [keys] * len(headers)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_every_table_compiles_fits_the_page_and_keeps_its_rows(invent, tmp_path, columns):
    many = columns == "onecolumn"
    classes = ["português", "普通话", "WWW MMM " * 9, "=1+1 & 50%_#", *(f"class {number}" for number in range(16))]
    skipped = [("/a_long/path" * 12 + ".wav", "not audio " * 99)] * 3
    options = {"classes": classes if many else None, "systems": 5, "optimistic": True, "skipped": skipped}
    results = invent(**options, repeats=[invent(**options, seed=1)])
    results.systems[1].name = "prosody_gop_and_phonotactics_with_a_long_name"
    write_results(results, tmp_path)
    letters = [chr(code) for code in (*range(0x180), *range(0x250, 0x2D1), *map(ord, "θ–—‘’“”…"))]
    rows = [[" ".join(letters[first : first + 8])] for first in range(0, len(letters), 8)]
    (tmp_path / "tables/letters.tex").write_text(Exhibit("letters", "θ 字", ["a"], rows).latex(), encoding="utf-8")

    tables = sorted((tmp_path / "tables").glob("*.tex"))
    inputs = "".join(rf"Text.\input{{tables/{file.name}}}\clearpage " for file in tables)
    compile_document(tmp_path, inputs, columns)
    curves = (tmp_path / "tables/curves.tex").read_text(encoding="utf-8")
    assert curves.count("Generation") == (tmp_path / "tables/curves.csv").read_text().count("Generation") == 1000
