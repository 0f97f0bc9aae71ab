"""Tables as LaTeX that needs only booktabs, and fits the page of a plain article.

LaTeX neither wraps nor breaks a table by itself. So cells wrap where a table is too wide, its columns are dealt out
over several floats where that isn't enough, and a long table continues in further floats.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator

#: In points at \footnotesize: the width of an article's text, that of one of two columns, and the gap between cells.
_PAGE, _COLUMN, _GAP = 340, 225, 8
#: Lines of a table in one float, which leaves room for the caption.
_LINES = 36
#: A word with more characters may be broken anywhere, and a cell with more is cut.
_LONG_WORD, _LONG_CELL = 14, 400

#: What stays on one line: an interval, a mean with its deviation, or counts in parentheses.
_NUMBER = r"[-+<>]?\d[\d,]*(?:\.\d+)?†?"
_FIGURE = re.compile(rf"\[{_NUMBER}, {_NUMBER}\]|{_NUMBER} ± {_NUMBER}|\({_NUMBER}/{_NUMBER}\)")

#: Phonetic symbols in tipa's spelling, which is close to SAMPA and so can be read without that package.
_TIPA = dict(zip("ɑʌɔəɛɜɪʊðθʃʒŋɡɾʔː", "A2O@E3IUDTSZNgRP:", strict=True))
_TIPA |= {"ɚ": r"@\textrhoticity{}", "ɝ": r"3\textrhoticity{}", "ɹ": r"\textturnr{}"}
_ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    # At the start of a row, LaTeX would take these as arguments of the line break before them.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {character: rf"\textipa{{{code}}}" for character, code in _TIPA.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "†": r"\dag{}",
        "±": r"$\pm$",
    }
)
#: What pdfLaTeX can set in its default fonts.
_SETTABLE = re.compile(r"[ -~¡¿À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıŁ-ňŌ-ťŨ-űŴ-ž–—‘’“”…]")
#: Commands that a table defines for itself where it uses them, and the document doesn't.
_STAND_INS = {
    r"\textipa": r"\providecommand{\textipa}[1]{#1}% Load tipa for phonetic symbols.",
    r"\textrhoticity": r"\providecommand{\textrhoticity}{r}",
    r"\textturnr": r"\providecommand{\textturnr}{r}",
    r"\anychar": r"\providecommand{\anychar}[2]{\ifdefined\Umathcode#1\else(#2)\fi}% Set by XeLaTeX and LuaLaTeX.",
}


def _character(character: str) -> str:
    if character in _ESCAPES or _SETTABLE.match(character):
        return _ESCAPES.get(character, character)
    return rf"\anychar{{{character if character.isprintable() else ''}}}{{U+{ord(character):04X}}}"


def _split_words(text: str) -> list[str]:
    """Split `text` at the spaces where a line may break."""
    return re.findall(rf"(?:{_FIGURE.pattern})(?!\S)|\S+", unicodedata.normalize("NFC", text))


def _escape_word(word: str, *, wrapping: bool) -> str:
    characters = list(map(_character, word))
    if wrapping and _FIGURE.fullmatch(word):
        # A tie wouldn't do: TeX also breaks after the hyphen of a negative number.
        return rf"\mbox{{{''.join(characters)}}}"
    return (r"\allowbreak{}" if wrapping and _is_long(word) else "").join(characters)


def _escape(text: str, *, wrapping: bool = False) -> str:
    return " ".join(_escape_word(word, wrapping=wrapping) for word in _split_words(text))


def _width(text: str) -> float:
    """A generous estimate, in points."""

    def of(character: str) -> float:
        if character not in _ESCAPES and not _SETTABLE.match(character):
            return 40
        narrow, wide = character in " .,:;[]-iljI", character.isupper() or character in "mw%&@#+=<>±—…æœ"
        return 3 if narrow else 8.8 if character in "MWÆŒ—…" else 7.2 if wide else 4.3 if character.isdigit() else 4.8

    return sum(map(of, text))


def _is_long(word: str) -> bool:
    return _width(word) > 4.8 * _LONG_WORD


def _least_width(cell: str) -> float:
    """That of its widest part that can't be broken."""
    limit = 4.8 * _LONG_WORD + 4
    widths = (_width(word) if _FIGURE.fullmatch(word) else min(_width(word), limit) for word in _split_words(cell))
    return max(widths, default=0)


def _bands(least: list[float], key_column_count: int) -> list[list[int]]:
    """The columns of each float. All begin with the key columns, which identify the rows."""
    keys = list(range(key_column_count))
    bands = [keys.copy()]
    for column in range(key_column_count, len(least)):
        if bands[-1] != keys and sum(least[other] + _GAP for other in [*bands[-1], column]) > _PAGE:
            bands.append(keys.copy())
        bands[-1].append(column)
    return bands


def _pages(rows: list[list[str]], widths: list[float]) -> Iterator[list[list[str]]]:
    """Runs of rows that fit a page, each under the header, which is the first row."""

    def height(row: list[str]) -> int:
        shares = [_width(cell) / max(width, 1) for cell, width in zip(row, widths, strict=True)]
        return 1 if max(shares) <= 1 else math.ceil(1.3 * max(shares))

    page, lines = rows[:1], height(rows[0])
    for row in rows[1:]:
        if lines + height(row) > _LINES and len(page) > 1:
            yield page
            page, lines = rows[:1], height(rows[0])
        page, lines = [*page, row], lines + height(row)
    yield page


def _tabulars(rows: list[list[str]], numeric: list[bool], key_column_count: int) -> Iterator[tuple[bool, list[str]]]:
    """Whether each is wider than one of two columns, and its lines."""
    columns = list(zip(*rows, strict=True))
    least, most = ([max(map(measure, column)) for column in columns] for measure in (_least_width, _width))
    for band in _bands(least, key_column_count):
        spare = max(_PAGE - sum(least[column] + _GAP for column in band), 0)
        share = min(1, spare / max(sum(most[column] - least[column] for column in band), 1))
        widths = [least[column] + share * (most[column] - least[column]) for column in band]
        sides = [r"\raggedleft " if numeric[column] else r"\raggedright " for column in band]
        plain = "".join("r" if numeric[column] else "l" for column in band)
        layout = "".join(f"p{{{width:.1f}pt}}" for width in widths) if share < 1 else plain
        for page in _pages([[row[column] for column in band] for row in rows], widths):
            if share < 1:
                cells = (
                    [side + _escape(cell, wrapping=True) for side, cell in zip(sides, row, strict=True)] for row in page
                )
                header, *body = (" & ".join(row) + r" \tabularnewline" for row in cells)
            else:
                header, *body = (" & ".join(map(_escape, row)) + r" \\" for row in page)
            lines = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
            yield sum(widths) + _GAP * len(band) > _COLUMN, [*lines, r"\end{tabular}"]


def latex_table(
    name: str, title: str, note: str, rows: list[list[str]], numeric: list[bool], key_column_count: int
) -> str:
    """Floats with the `rows`, of which the first is the header. `note` follows the title in the first caption."""
    rows = [[textwrap.shorten(cell, _LONG_CELL) if len(cell) > _LONG_CELL else cell for cell in row] for row in rows]
    lines = [r"% Needs \usepackage{booktabs}."]
    for number, (wide, tabular) in enumerate(_tabulars(rows, numeric, key_column_count)):
        caption = _escape(f"{title}, continued." if number else f"{title}. {note}", wrapping=True)
        body = [r"\centering\footnotesize", rf"\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}", rf"\caption{{{caption}}}"]
        body += [*([] if number else [rf"\label{{tab:{name}}}"]), *tabular]
        stand_ins = [line for command, line in _STAND_INS.items() if any(command in used for used in body)]
        kind = "table*" if wide else "table"
        lines += [rf"\begin{{{kind}}}", *stand_ins, *body, rf"\end{{{kind}}}"]
        # LaTeX can keep only so many floats waiting.
        lines += [r"\clearpage"] if number % 4 == 3 else []
    return "\n".join(lines) + "\n"
