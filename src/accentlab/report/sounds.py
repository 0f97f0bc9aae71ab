"""The sounds that differ: as a table, and the clearest of them in words, with examples to listen to."""

from dataclasses import dataclass

from accentlab.evaluation.results import Example, PhoneStatistic, Results, Sound
from accentlab.evaluation.sounds import (
    MIN_OCCURRENCES,
    MIN_RELATIVE_GAP,
    MIN_SHARE_GAP,
    MIN_SPEAKERS,
    NOTHING,
    SHUFFLES,
)
from accentlab.report.background import CORRECTED_P, findings_method, get_csv_names
from accentlab.report.excerpts import Excerpt, Excerpts
from accentlab.report.tables import Cell, Exhibit, PValue, caveats, format_corrected_p
from accentlab.text import ipa

#: The most findings that are put into words: in all, and for one group.
MAX_HIGHLIGHTS, MAX_IN_GROUP = 50, 12
#: Seconds that are played on each side of a word, and of a lone phone.
_AROUND_WORD, _AROUND_PHONE = 0.1, 0.4
#: The recogniser has one phone for each of these stressed vowels and its unstressed counterpart.
_UNSTRESSED_WORDS = {ipa.symbol(ipa.bare(phone)): word for phone, (_, word) in ipa.UNSTRESSED.items()}


def sounds_sheet(results: Results) -> Exhibit:
    """A row for each finding."""
    rows: list[list[Cell]] = [
        [
            *(sound.group, sound.phone, sound.direction, sound.replacement),
            *(sound.inside, sound.outside, PValue.from_shuffles(sound.p_value, SHUFFLES), sound.effect),
            ", ".join(f"{name} ({count:,})" for name, count in sound.main_replacements.items()),
            "; ".join(f"{results.clips[example.clip].id} at {example.start:.1f} s" for example in sound.examples),
        ]
        for sound in results.sounds or []
    ]
    keys = ["Class", "Phone", "Direction", "Replaced with"]
    # LaTeX moves the last columns to a further float, so the p-value comes early there.
    header = [*keys, "In class", "In others", CORRECTED_P, "Effect", "Main replacements", "Examples"]
    csv_names = get_csv_names([*keys, "In class", "In others", "Effect", CORRECTED_P, "Examples", "Main replacements"])
    often = (
        f"A replacement's figure is its share of the phone's occurrences, and must differ by {MIN_SHARE_GAP}. Where"
        " “Replaced with” is empty, it counts any replacement or omission."
        if results.sounds_from_text
        else f"A phone's frequency is its share of all phones, and must differ by {MIN_RELATIVE_GAP:.0%}."
    )
    tested = " of the recogniser's probabilities or of the lengths" if results.sounds_from_text else ""
    caption = (
        f"{often} A length is relative to the clip's mean phone, and must differ by {MIN_RELATIVE_GAP:.0%}."
        f" Parentheses hold the counts, from {results.sounds_clip_count:,} clips. A finding needs {MIN_OCCURRENCES}"
        f" occurrences, from {MIN_SPEAKERS} {_get_unit(results)}s or all that a class has. The effect is a correlation"
        f" of the ranks{tested}. {findings_method(results)}"
    )
    if results.classes is None:
        caption = f"Low is up to the mean {results.target}, and high is above it. {caption}"
    notes = caveats(results, tuned=False)
    return Exhibit("sounds", "Which sounds differ", header, rows, caption, notes, len(keys), csv_names=csv_names)


def _get_unit(results: Results) -> str:
    return "speaker" if results.speakers else "clip"


@dataclass
class Highlight:
    """One finding in words. `hints` are words that hold the phone."""

    phone: str
    hints: list[str]
    claim: str
    figures: str
    excerpt: Excerpt | None


def _describe_replacement(name: str) -> str:
    return "left out" if name == NOTHING else f"heard as [{name}]"


def _describe_claim(sound: Sound) -> str:
    if sound.replacement:
        return f"is {_describe_replacement(sound.replacement)}"
    claims = {"replaced more": "replaced or left out more often", "replaced less": "replaced or left out less often"}
    return f"is {claims.get(sound.direction, sound.direction)}"


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _format_support(results: Results, statistic: PhoneStatistic) -> str:
    if statistic.total is None:
        counts = _format_count(statistic.count, "occurrence")
    else:
        counts = f"{statistic.count:,} of {statistic.total:,}"
    if not statistic.count:
        return f"({counts})"
    return f"({counts}, from {_format_count(statistic.speaker_count, _get_unit(results))})"


def _describe_statistics(results: Results, sound: Sound) -> str:
    if sound.direction in ("longer", "shorter"):
        number_format, meaning = ".2f", "of a mean phone's length"
    elif results.sounds_from_text:
        number_format, meaning = ".0%", "of the time"
    else:
        number_format, meaning = ".1%", "of all phones"
    p_value = format_corrected_p(PValue.from_shuffles(sound.p_value, SHUFFLES)).replace(" ", "\u00a0")
    text = (
        f"{sound.inside.value:{number_format}} {meaning} {_format_support(results, sound.inside)}, against"
        f" {sound.outside.value:{number_format}} in the others {_format_support(results, sound.outside)}; {p_value}."
    )
    if sound.main_replacements:
        counts = [f"{count:,} are {_describe_replacement(name)}" for name, count in sound.main_replacements.items()]
        text += f" Of the {sound.inside.count:,}, {' and '.join(counts)}."
    return text


def _label_example(sound: Sound, example: Example) -> str:
    """Return the example's word, and what was heard in it where the claim doesn't name that."""
    word = example.word.strip(".,;:!?")
    if sound.direction == "replaced more" and not sound.replacement:
        return f"{word} (left out)" if example.heard == NOTHING else f"{word} [{example.heard}]"
    return word


def _highlight(results: Results, sound: Sound, excerpts: Excerpts) -> Highlight:
    margin = _AROUND_WORD if results.sounds_from_text else _AROUND_PHONE
    parts = [(results.clips[one.clip], one.start - margin, one.end + margin) for one in sound.examples]
    words = ", ".join(_label_example(sound, example) for example in sound.examples if example.word)
    return Highlight(
        sound.phone,
        [word for word in (ipa.example(sound.phone), _UNSTRESSED_WORDS.get(sound.phone)) if word],
        _describe_claim(sound),
        _describe_statistics(results, sound),
        excerpts.cut(parts, words) if parts else None,
    )


def highlights(results: Results, excerpts: Excerpts) -> dict[str, list[Highlight]]:
    """Each group's strongest findings, with the replacements first."""
    groups: dict[str, list[Sound]] = {}
    for sound in results.sounds or []:
        groups.setdefault(sound.group, []).append(sound)
    for sounds in groups.values():
        sounds.sort(key=lambda sound: sound.direction != "replaced more")
    shown = min(MAX_IN_GROUP, max(MAX_HIGHLIGHTS // max(len(groups), 1), 1))
    return {
        group: [_highlight(results, one, excerpts) for one in own[:shown]]
        for group, own in list(groups.items())[:MAX_HIGHLIGHTS]
    }
