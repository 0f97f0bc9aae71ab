"""Joining the scores of a general ensemble with those of specialists, which learnt from the rated sentences alone.

Natives, single words, passages and planted errors make the general one usable on any clip, but cost it some agreement
with the raters. So the specialists have a say on clips like the rated ones, and none on others.
"""

import numpy as np

from accentlab.analysis.analyser import Arrays
from accentlab.scoring.ensemble import Ensemble, Scores
from accentlab.scoring.trees import PhoneTrees

#: The share of the specialist networks, at most; and then that of the trees, in the phones' scores.
SHARE, TREES = 0.5, 0.4
#: They fade to nothing over these ranges: of the general total, of a clip's words, and of its phones.
NEAR_NATIVE, FEW_WORDS, MANY_PHONES = (8.5, 9.3), (1, 3), (45, 90)


def blended(general: Ensemble, specialists: Ensemble | None, trees: PhoneTrees | None, clip: Arrays) -> Scores:
    """What `Ensemble.predict` gives, from them all."""
    phones, words, sentence = general.predict(clip)
    say = np.interp(sentence[0], NEAR_NATIVE, [1, 0]) * np.interp(len(phones), MANY_PHONES, [1, 0])
    say *= np.interp(len(np.unique(clip["parts"])), FEW_WORDS, [0, 1])
    if not (specialists and say):
        return phones, words, sentence
    their_phones, their_words, their_sentence = specialists.predict(clip)
    if words is not None and their_words is not None:
        words = words + say * SHARE * (their_words - words)
    phones = phones + say * SHARE * (their_phones - phones)
    if trees:
        phones += say * TREES * (trees.predict(clip) - phones)
    return phones, words, sentence + say * SHARE * (their_sentence - sentence)
