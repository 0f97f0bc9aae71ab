"""Remove participants' personal details from what report.html shows, because people mail that file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from accentlab.audio.clip import Clip
from accentlab.evaluation.results import Results

REDACTED = "(personal values)"
#: An age, a year or a rating, unlike a telephone number.
_SHORT_NUMBER = re.compile(r"-?\d{1,4}(\.\d+)?")
_EMAIL_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+\.\w")


def _group_speakers(results: Results, values: Sequence[str]) -> dict[str, set[str]]:
    """Return the speakers of each non-empty value, case-folded. Without speaker ids, each clip is a speaker."""
    speakers_by_value = defaultdict(set)
    for value, speaker in zip(values, results.speakers or [clip.id for clip in results.clips], strict=True):
        if value:
            speakers_by_value[value.casefold()].add(speaker)
    return speakers_by_value


def _find_personal_values(results: Results, values: Sequence[str]) -> set[str]:
    speakers_by_value = _group_speakers(results, values)
    personal = {value for value in speakers_by_value if _EMAIL_ADDRESS.search(value)}
    unique = {
        value
        for value, speakers in speakers_by_value.items()
        if len(speakers) == 1 and not _SHORT_NUMBER.fullmatch(value)
    }
    speaker_count = len(set().union(*speakers_by_value.values()))
    # A column such as the word that was read has many values for each speaker. A name has one, or a few spellings.
    describes_speakers = sum(map(len, speakers_by_value.values())) < 2 * speaker_count
    return personal | unique if describes_speakers and 2 * len(unique) > len(speakers_by_value) else personal


def redact_columns(results: Results) -> Results:
    """Return `results` with e-mail addresses, and values that identify a speaker, replaced by `REDACTED`.

    A value identifies a speaker if nobody else has it, and the same holds for most values of its column.
    """
    columns = {}
    for name, values in results.columns.items():
        personal = set() if name == results.target else _find_personal_values(results, values)
        columns[name] = [REDACTED if value.casefold() in personal else value for value in values]
    return replace(results, columns=columns)


def redact_transcripts(results: Results, clips: Sequence[Clip]) -> list[Clip]:
    """Return `clips` without the transcripts that only one speaker of `results` has. Shared prompts are kept."""
    speakers_by_text = _group_speakers(results, [clip.text or "" for clip in results.clips])
    return [
        clip if len(speakers_by_text.get((clip.text or "").casefold(), ())) > 1 else replace(clip, text=None)
        for clip in clips
    ]
