import csv
import io

import numpy as np
import pytest

from accentlab.spreadsheet import write_csv


def through_csv(cell):
    write_csv(file := io.StringIO(), [cell, "next"], [[cell, 1]])
    header, row = csv.reader(io.StringIO(file.getvalue(), newline=""))
    assert header[0] == row[0]
    return row[0]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-dQw4w9"])
def test_formulas_stay_text(text):
    assert through_csv(text) == f"'{text}"


@pytest.mark.parametrize(
    "cell", [-1.5, np.float32(-0.25), -3, "-1.5", "-1e-05", "+2", "-", "0003", "a/b=c.wav", 'é, "x"', "<script>", ""]
)
def test_numbers_and_ordinary_text_are_unchanged(cell):
    assert through_csv(cell) == str(cell)


def test_a_carriage_return_starts_no_row():
    assert through_csv("a\r=1+1") == "a\n=1+1"


def test_a_path_is_written_in_utf8_even_with_a_file_name_that_is_not(tmp_path):
    write_csv(tmp_path / "a.csv", ["id"], [["é"], ["caf\udce9.wav"]])
    assert (tmp_path / "a.csv").read_bytes() == "id\né\ncaf\\udce9.wav\n".encode()
