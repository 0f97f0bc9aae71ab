"""What the figures say, in words."""

from accentlab.evaluation.comparison import MIN_SPEAKERS, Comparison
from accentlab.evaluation.intervals import CONFIDENCE, FEW_SPEAKERS
from accentlab.report.leaderboard import Leaderboard, Standing
from accentlab.report.tables import PValue, cell_text, format_corrected_p, mark, number

_NAMED_CLASSES = 8


def task(board: Leaderboard) -> str:
    """What was predicted, and from what."""
    results, classes = board.results, board.results.classes
    if classes is None:
        known = results.truth[results.known]
        kind = f"a number from {known.min():g} to {known.max():g}"
    else:
        more = f" and {len(classes) - _NAMED_CLASSES} more" if classes[_NAMED_CLASSES:] else ""
        kind = f"one of {len(classes)} classes ({', '.join(classes[:_NAMED_CLASSES])}{more})"
    speakers = f" of {len(set(results.speakers)):,} speakers" if results.speakers else ""
    return (
        f"Each system listens to a clip and predicts its {results.target}: {kind}. There are {len(results.clips):,}"
        f" clips{speakers}, and every figure is for {'speakers' if speakers else 'clips'} that the system wasn't"
        " trained on."
    )


def verdict(first: str, second: str, comparison: Comparison) -> str:
    """Which of two systems is better, if either is.

    >>> from accentlab.evaluation.intervals import Interval
    >>> verdict("a", "b", Comparison(Interval(-0.1, -0.15, -0.05), 0.002, 0.004))
    'a is worse than b'
    """
    if not comparison.clear:
        return f"{first} is not clearly better or worse than {second}"
    return f"{first} {'beats' if comparison.difference.value > 0 else 'is worse than'} {second}"


def join_names(names: list[str], conjunction: str) -> str:
    """Join `names` as in a sentence.

    >>> join_names(["a", "b", "c"], "or"), join_names(["a"], "or")
    ('a, b or c', 'a')
    """
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else names[0]


def describe_leaders(board: Leaderboard) -> str:
    """Name the system with the highest devel figure, or all that tie for it."""
    names = join_names([row.system.name for row in board.leaders], "and")
    basis = f", by the mean over {1 + len(board.results.repeats)} seeds" if board.results.repeats else ""
    return f"{'Tied for first' if board.is_tied else 'Best'} on devel{basis}: {names}."


def _describe_comparison(board: Leaderboard, row: Standing, split: str, subject: str, reference: str) -> str:
    comparison = row.comparisons[split]
    difference = f"{comparison.difference.value:+z.3f}{mark(board.results, split)} {board.main_name}"
    p_value = format_corrected_p(PValue.from_comparison(comparison, corrected=True))
    return f"On {split}, {verdict(subject, reference, comparison)} ({difference}, {p_value})."


def outcome(board: Leaderboard) -> str:
    """Which systems are first, how clear that is, and whether the best one beats the reference."""
    best, devel = board.best.system.name, board.best.figures["devel"]
    sentences = [describe_leaders(board)]
    if board.is_tied:
        reason = "does best on altered copies of the clips" if board.is_tie_broken_by_copies else "is listed first"
        sentences.append(f"Of these, {best} is reported on, because it {reason}.")
    sentences.append(f"It is {'above' if devel.main.low > devel.chance else 'not clearly above'} chance.")
    if len(board.ranked) == 1:
        return " ".join([*sentences, "It is the only system, so there is none to compare it with."])
    if board.close_systems:
        sentences.append(f"It is not clearly better than {join_names(board.close_systems, 'or')} on devel.")
    if best == board.reference:
        sentences.append("It is the reference itself.")
        for row in board.ranked:
            for split, comparison in row.comparisons.items():
                if comparison.clear and comparison.difference.value > 0:
                    sentences.append(_describe_comparison(board, row, split, row.system.name, best))
    for split in board.best.comparisons:
        reference = f"the reference, {board.reference}" if split == "devel" else board.reference
        sentences.append(_describe_comparison(board, board.best, split, "it", reference))
    return " ".join(sentences)


def has_common_chance(board: Leaderboard) -> bool:
    """Return whether all splits have the same chance level, which depends on the classes that occur in each."""
    return len({figures.chance for figures in board.splits.values()}) == 1


def _describe_chance(board: Leaderboard) -> str:
    if has_common_chance(board):
        return number(board.splits["devel"].chance)
    return join_names([f"{number(figures.chance)} on {split}" for split, figures in board.splits.items()], "and")


def measure(board: Leaderboard) -> str:
    """What the main measure is, and what the splits are."""
    if board.results.classes is None:
        text = (
            "Spearman's correlation tells how well the predictions put the clips in the order of their true values:"
            " 1 is perfect, and guessing gives 0."
        )
    else:
        text = (
            "UAR, the unweighted average recall, is the share of a class's clips that were predicted right, averaged"
            f" over the classes: 1 is perfect, and guessing gives {_describe_chance(board)}."
        )
    test = " Test clips had no part in that choice." if "test" in board.splits else ""
    return f"{text} Devel clips are those on which the systems are ranked.{test}"


def method(board: Leaderboard) -> str:
    """How the figures came about, in a few sentences."""
    results = board.results
    devel = "a held-out split" if results.devel_kind == "split" else "pooled out-of-fold predictions"
    units = " and ".join(f"{found.count:,} {split} {found.unit}" for split, found in board.splits.items())
    text = f"Devel is {devel}. Brackets hold {CONFIDENCE:.0%} bootstrap intervals from resampling {units}."
    measured = [figures for row in board.standings for figures in row.figures.values()]
    if results.classes and any(figures.main.value in (0, 1) for figures in measured):
        text += " Where all clips are right, or all wrong, the interval is the exact binomial one."
    if by_clip := [split for split, found in board.splits.items() if found.unit == "clips"]:
        unknown = any(row.judged[by_clip[0]].speakers is None for row in board.standings if by_clip[0] in row.judged)
        cause = "Besides its clip ids, a corpus has no speaker ids" if unknown else "A split has only one speaker"
        text += f" {cause}, so clips are resampled and the intervals may be too narrow."
    if any(found.unit == "speakers" and found.count < FEW_SPEAKERS for found in board.splits.values()):
        text += " With so few speakers the intervals are rough."
    if "test" not in board.splits and any("test" in system.splits for system in results.systems):
        text += " The test labels are withheld, so there is no test figure."
    if results.repeats:
        text += (
            f" Systems are ranked by their mean over {1 + len(results.repeats)} seeds, which is given with its standard"
            f" deviation. All other figures are those of seed {results.seed}."
        )
    for name, corpus in results.test_corpora.items():
        if results.classes and (lacking := sorted(set(corpus.truth[corpus.known].tolist()) - set(results.classes))):
            text += f" In {name}, classes that no system knows count as wrong: {', '.join(lacking[:_NAMED_CLASSES])}"
            text += " and more." if lacking[_NAMED_CLASSES:] else "."
    return f"{text} Chance {board.main_name} is {_describe_chance(board)}."


def comparison_method(tests: int, sizes: list[tuple[str, int]]) -> str:
    """How to read `tests` comparisons. `sizes` has each split's resampled unit ("speakers" or "clips") and count."""
    units = join_names(sorted({unit for unit, _ in sizes}, reverse=True), "or")
    text = (
        f"Both systems are measured on the same random halves of the {units}. A difference is clear where its"
        f" corrected p is at most {1 - CONFIDENCE:.2f}."
    )
    if tests > 1:
        text += f" That p allows for all {tests} comparisons, by Holm's method; the intervals don't."
    if min(count for _, count in sizes) < MIN_SPEAKERS:
        text += f" Fewer than {MIN_SPEAKERS} {units} can't show a difference."
    return text


def control(board: Leaderboard) -> str:
    """What the best control's figure means."""
    devel = board.controls[0].figures["devel"]
    meaning = (
        "That is above chance: recording conditions may give the label away, and systems may profit from it."
        if board.results.leaks
        else "That is not clearly above chance."
    )
    figure, chance = cell_text(devel.main, mark(board.results, "devel")), number(devel.chance)
    return f"The pauses alone give a devel {board.main_name} of {figure}, against a chance of {chance}. {meaning}"
