"""Errors planted in a clip's text, so that good speech becomes an example of a wrong phone whose nature is known.

If the text is changed to "thin" where the speaker said "sin", the clip is a reading of "thin" with S for TH.
"""

from collections.abc import Sequence

import numpy as np

from accentlab.text.ipa import is_vowel

#: Pairs of phones that are near enough for a learner to say one for another.
NEAR = {
    frozenset(group.split())
    for group in (  # noqa: SIM905
        "IY IH, IH EH, EH AE, EH EY, IY EY, AE AH, AE AA, AH AA, AO OW, AH AO, UH UW, OW UW, AH UH, AA AW, OW AW, "
        "AY EY, AY AE, ER AH, ER AO, OY AO, TH S, TH F, TH T, DH D, DH Z, DH V, R L, R W, L N, L W, V B, V W, V F, "
        "F P, F HH, P B, T D, K G, S Z, S SH, SH CH, CH JH, CH T, JH Y, JH ZH, JH Z, JH D, ZH SH, ZH Z, N NG, N M, "
        "T K, P T, D G, B D, K HH"
    ).split(",")
}
#: One phone in this many is changed.
PLANT_EVERY = 8
#: The shares of near misses, of other wrong phones, and of phones that the speaker left out.
KINDS = 0.62, 0.28, 0.1
#: In place of what was said, for a phone that was only put into the text.
NOTHING = ""


def is_near(one: str, other: str) -> bool:
    """Whether a learner may well say one of these phones for the other."""
    return frozenset((one, other)) in NEAR


def plant(words: Sequence[Sequence[str]], inventory: Sequence[str], random: np.random.Generator) -> list[list[tuple]]:
    """For each word's phones as they were said: pairs of a phone for the text, and the phone said in its place."""
    planted = [[(phone, phone) for phone in word] for word in words]
    places = [(word, index) for word in planted for index in range(len(word))]
    chosen = random.choice(len(places), 1 + len(places) // PLANT_EVERY, replace=False)
    for word, index in (places[place] for place in np.sort(chosen)[::-1]):
        said, kind = word[index][1], random.choice(3, p=KINDS)
        alike = [phone for phone in inventory if is_vowel(phone) == is_vowel(said) and phone != said]
        near = [phone for phone in alike if is_near(phone, said)]
        if kind == 2:
            around = {phone for phone, _ in word[index : index + 2]}
            word.insert(index + 1, (str(random.choice([phone for phone in inventory if phone not in around])), NOTHING))
        else:
            word[index] = str(random.choice(near if kind == 0 and near else alike)), said
    return planted
