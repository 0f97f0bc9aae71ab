import pytest

from accentlab.scoring.free_speech import is_foreign


@pytest.mark.parametrize(
    ("probability", "misfit", "foreign"),
    [
        (0.02, 0.18, True),
        (0.09, 0.14, True),
        (0.4, 0.49, True),
        (0, 0.01, True),
        (0.15, 0.14, False),
        (0.7, 0.27, False),
    ],
)
def test_the_less_likely_the_language_the_better_a_transcript_must_fit(probability, misfit, foreign):
    assert is_foreign(probability, misfit) == foreign
