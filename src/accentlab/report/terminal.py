"""A pronunciation assessment as lines of text."""

from collections.abc import Mapping
from typing import Any

from accentlab.report.advice import advice, transcription
from accentlab.scoring.assessment import Assessment
from accentlab.scoring.labels import ASPECTS

SENTENCE_SCORES = (*ASPECTS, "completeness")
INSERTIONS = {"repetition": "repeated words", "filler": 'a filler, such as "um"', "other": "other speech"}
#: A longer word or transcription pushes only its own line out.
WIDEST = 24


def sentence_line(assessment: Mapping[str, Any]) -> str:
    """The scores of the whole clip."""
    return "   ".join(f"{key} {assessment[key]:.1f}" for key in SENTENCE_SCORES)


def format_assessment(name: str, assessment: Assessment) -> str:
    """The sentence's scores, and then a line for each word and for each stretch of speech that isn't in the text."""
    if "error" in assessment:
        return f"{name}: {assessment['error']}"
    source = " (transcribed)" if assessment["transcribed"] else ""
    lines = [f'{name}: "{assessment["text"]}"{source}', f"  {sentence_line(assessment)}   (out of 10)"]
    if assessment["warning"]:
        lines.append(f"  Warning: {assessment['warning']}")
    lines.append("")
    rows = [(word["word"], transcription(word)) for word in assessment["words"]]
    word_width, ipa_width = (min(max(map(len, column)), WIDEST) for column in zip(*rows, strict=True))
    waiting = assessment["insertions"][::-1]

    def add_insertions(until: float) -> None:
        while waiting and waiting[-1]["start"] < until:
            said = waiting.pop()
            lines.append(f"  + {INSERTIONS[said['kind']]} ({said['start']:.1f} to {said['end']:.1f} s)")

    for word, (text, sounds) in zip(assessment["words"], rows, strict=True):
        add_insertions(word["start"])
        line = f"  {text:<{word_width}}  {word['score']:4.1f}  {sounds:<{ipa_width}}  {'; '.join(advice(word))}"
        lines.append(line.rstrip())
    add_insertions(float("inf"))
    return "\n".join(lines)
