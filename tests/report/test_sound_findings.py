"""Recount the page's findings on which sounds differ from a list of phone decisions, in plain Python."""

import csv
import html
import re
from collections import namedtuple
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from accentlab.audio.clip import Clip
from accentlab.evaluation.hearing import Tokens
from accentlab.evaluation.permutation import Cases
from accentlab.evaluation.sounds import SoundFinder
from accentlab.report.outputs import write_results
from accentlab.text import ipa

Token = namedtuple("Token", "clip speaker label word phone heard start frames length")

INVENTORY = ["sil", *ipa.ARPABET]
SYMBOLS = [*map(ipa.symbol, INVENTORY), "nothing"]
WORDS = {"she": "SH IY", "had": "HH AE D", "big": "B IH G", "thumbs": "TH AH M Z", "off": "AO F"}
CLASSES = ["a", "b", "c"]
#: Speakers have one to three clips, so that pooled shares differ from the means of the speakers' shares.
SPEAKERS = np.repeat(np.arange(60), 1 + np.arange(60) // 3 % 3)
#: The probability of each replacement, by class and phone.
HABITS = {
    ("a", "ʃ"): {"tʃ": 0.15, "dʒ": 0.15} | dict.fromkeys("sʒtzdkpfvθðhbmn", 0.04),
    ("b", "h"): {"nothing": 0.5},
    ("b", "ɡ"): {"oʊ": 0.5},  # A vowel for an obstruent is a boundary error.
    ("c", "θ"): {"s": 0.4},
    ("c", "z"): {"m": 0.5},  # So is the previous phone.
    ("a", "æ"): {"ɛ": 0.6},
    ("b", "æ"): {"ɛ": 0.6},
}


def generate_tokens():
    random, tokens = np.random.default_rng(0), []
    for clip, speaker in enumerate(SPEAKERS.tolist()):
        label, start, clip_tokens = CLASSES[speaker % 3], 0, []
        for word, phones in enumerate(WORDS.values()):
            for phone in map(ipa.symbol, phones.split()):
                habit = HABITS.get((label, phone), {})
                heard = str(random.choice([*habit, phone], p=[*habit.values(), 1 - sum(habit.values())]))
                frames = int(random.integers(4, 12)) + 5 * ((label, phone) == ("c", "b"))
                clip_tokens.append(Token(clip, speaker, label, word, phone, heard, start, frames, None))
                start += frames
        tokens += [token._replace(length=token.frames * len(clip_tokens) / start) for token in clip_tokens]
    return tokens


def find_sounds(tokens, clips, labels, *, from_text=True, get_runner_up=lambda token: token.phone):
    """Run the finder on probabilities whose decisions are `heard`, with 0.3 for the phone from `get_runner_up`."""
    cases, results = Cases.of(labels, SPEAKERS, np.arange(len(clips))), []
    for clip in cases.clips:
        own = [token for token in tokens if token.clip == clip]
        arrays = {
            "phones": np.array([SYMBOLS.index(token.phone) for token in own]),
            "starts": np.array([token.start for token in own]),
            "ends": np.array([token.start + token.frames for token in own]),
        }
        if from_text:
            one_hot = np.eye(len(SYMBOLS))
            arrays["words"] = np.array([token.word for token in own])
            arrays["shares"] = 0.7 * one_hot[[SYMBOLS.index(token.heard) for token in own]]
            arrays["shares"] += 0.3 * one_hot[[SYMBOLS.index(get_runner_up(token)) for token in own]]
        results.append(arrays)
    return SoundFinder(Tokens.of(results), cases, clips, INVENTORY, "en").find("score")


@pytest.fixture
def results(invent, tmp_path):
    results = invent(systems=1, classes=CLASSES, clips=len(SPEAKERS), speakers=60)
    path, text = results.clips[0].path, " ".join(WORDS)
    results.clips = [Clip(str(index), path, text=text, duration=30.0) for index in range(len(SPEAKERS))]
    return results


def parse_findings(page):
    """Yield the class, phone, claim and figures of each finding on the page."""
    for group, items in re.findall(r"<h3>(.*?)</h3>(.*?)</ul>", page, re.DOTALL):
        for phone, claim, figures in re.findall(r"<li><div><b>/(.*?)/</b>.*?<b>is (.*?)</b><br>(.*?)</div>", items):
            yield group, phone, claim, " ".join(html.unescape(figures).split())


def matches_claim(token, claim):
    if claim.startswith("replaced or left out"):
        return token.heard != token.phone
    if claim == "left out":
        return token.heard == "nothing"
    if claim.startswith("heard as"):
        return claim == f"heard as [{token.heard}]"
    assert claim in ("longer", "shorter", "commoner", "rarer")
    return True


def recount(tokens, phone, claim):
    """Return the value, its text, the text of its counts, and the tokens that it counts."""
    occurrences = [token for token in tokens if token.phone == phone]
    counted = [token for token in occurrences if matches_claim(token, claim)]
    speaker_count = len({token.speaker for token in counted})
    source = f", from {speaker_count} speaker{'' if speaker_count == 1 else 's'}" if counted else ""
    if claim in ("longer", "shorter"):
        value = fmean(token.length for token in counted)
        return value, f"{value:.2f}", f"({len(counted)} occurrences{source})", counted
    total, digits = (len(tokens), 1) if claim in ("commoner", "rarer") else (len(occurrences), 0)
    value = len(counted) / total
    return value, f"{value:.{digits}%}", f"({len(counted):,} of {total:,}{source})", counted


@pytest.mark.parametrize("target_kind", ["classes", "numbers"])
@pytest.mark.parametrize("from_text", [True, False], ids=["text", "no text"])
def test_every_sentence_row_and_example_follows_from_the_decisions(results, tmp_path, from_text, target_kind):
    tokens, labels = generate_tokens(), np.array(CLASSES)[SPEAKERS % 3]
    if not from_text:
        tokens = [token._replace(phone=token.heard) for token in tokens if token.heard != "nothing"]
        means = {clip: fmean(token.frames for token in tokens if token.clip == clip) for clip in range(len(SPEAKERS))}
        tokens = [token._replace(length=token.frames / means[token.clip]) for token in tokens]
    if target_kind == "numbers":
        labels = (labels == "a").astype(float)
        tokens = [token._replace(label="high score" if token.label == "a" else "low score") for token in tokens]
    sounds = find_sounds(tokens, results.clips, labels, from_text=from_text)
    write_results(replace(results, sounds=sounds, sounds_from_text=from_text), tmp_path)
    findings = list(parse_findings((tmp_path / "report.html").read_text("utf-8")))
    rows = list(csv.DictReader((tmp_path / "tables/sounds.csv").read_text("utf-8").splitlines()))
    assert ",".join(rows[0]).startswith("Class,Phone,Direction,Replaced with,In class,In others,Effect,p,Examples,")
    assert len(rows) == len(sounds) >= len(findings) >= 2

    def recount_sides(group, phone, claim):
        sides = ([token for token in tokens if (token.label == group) == inside] for inside in (True, False))
        return [recount(side, phone, claim) for side in sides]

    for group, phone, claim, figures in findings:
        (inside, text, counts, counted), (outside, other_text, other_counts, _) = recount_sides(group, phone, claim)
        expected = rf"{text} of [a-z' ]+ {re.escape(f'{counts}, against {other_text} in the others {other_counts}')}"
        match = re.fullmatch(rf"{expected}; corrected p [<=] 0\.0\d\d\.(?: Of the (\d+), (.*)\.)?", figures)
        assert match, (figures, expected)
        assert (inside < outside) == claim.endswith(("less often", "shorter", "rarer"))
        if match[1]:
            assert int(match[1]) == len(counted)
            for count, replacement in (part.split(" are ") for part in match[2].split(" and ")):
                assert int(count) == sum(matches_claim(token, replacement) for token in counted) >= 5

    for row, sound in zip(rows, sounds, strict=True):
        claim = row["Direction"].replace("replaced", "replaced or left out")
        if row["Replaced with"]:
            claim = "left out" if row["Replaced with"] == "nothing" else f"heard as [{row['Replaced with']}]"
        (inside, *_, counted), (outside, *_, other_counted) = recount_sides(row["Class"], row["Phone"], claim)
        assert [float(row["In class"]), float(row["In others"])] == pytest.approx([inside, outside], abs=1e-4)
        assert [int(row["In class count"]), int(row["In others count"])] == [len(counted), len(other_counted)]
        if claim.endswith("less"):
            counted = [
                token
                for token in tokens
                if (token.label, token.phone, token.heard) == (sound.group, sound.phone, sound.phone)
            ]
        elif claim in ("longer", "shorter"):
            counted = [token for token in counted if (token.length > outside) == (claim == "longer")]
        assert len(sound.examples) == 3 or claim == "rarer"
        for example in sound.examples:
            played = [token for token in counted if token.clip == example.clip]
            assert example.heard in [
                token.heard for token in played if example.start <= token.start / 100 < example.end
            ]


def test_several_replacements_are_counted_apart_and_boundary_errors_are_not_named(results):
    sounds = find_sounds(generate_tokens(), results.clips, np.array(CLASSES)[SPEAKERS % 3])
    replaced = {(sound.group, sound.phone): sound for sound in sounds if sound.direction == "replaced more"}
    assert replaced["b", "h"].replacement == "nothing"
    assert replaced["c", "θ"].replacement == "s"
    several = replaced["a", "ʃ"]
    assert several.replacement is None
    assert 0 < sum(several.main_replacements.values()) < several.inside.count
    assert {example.heard for example in several.examples} <= several.main_replacements.keys()
    for key in (("b", "ɡ"), ("c", "z")):
        assert (replaced[key].replacement, replaced[key].main_replacements) == (None, {})


@pytest.mark.parametrize(
    ("speakers", "is_reported"), [({6}, False), ({0, 3, 9}, False), ({6, 15}, False), ({0, 3, 6}, True)]
)
def test_a_finding_needs_five_occurrences_from_three_speakers(results, speakers, is_reported):
    """The whole class tends towards [v] for /f/, so p is small, but only `speakers` are heard to say it."""
    tokens = [
        token._replace(heard="v" if token.phone == "f" and token.speaker in speakers else token.phone)
        for token in generate_tokens()
    ]
    sounds = find_sounds(
        tokens,
        results.clips,
        np.array(CLASSES)[SPEAKERS % 3],
        get_runner_up=lambda token: "v" if (token.label, token.phone) == ("a", "f") else token.phone,
    )
    found = [sound for sound in sounds if (sound.group, sound.phone, sound.direction) == ("a", "f", "replaced more")]
    assert len(found) == is_reported
    assert all(example.heard == "v" for sound in found for example in sound.examples)
