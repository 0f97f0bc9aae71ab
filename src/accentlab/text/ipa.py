"""English phones in ARPAbet and in the International Phonetic Alphabet.

A vowel may carry its stress as a digit: 1 for the word's main stress, 2 for a lesser one, 0 for none.
"""

import re

from accentlab.errors import InputError

Pronunciation = tuple[str, ...]

#: Each phone's IPA symbol, and a word that holds it.
_TABLE = """AA ɑ father, AE æ cat, AH ʌ cup, AO ɔ law, AW aʊ now, AY aɪ my, B b bad, CH tʃ chip, D d day, DH ð this,
    EH ɛ bed, ER ɝ bird, EY eɪ say, F f fan, G ɡ go, HH h hat, IH ɪ sit, IY i see, JH dʒ jam, K k key, L l leg,
    M m man, N n no, NG ŋ sing, OW oʊ go, OY ɔɪ boy, P p pen, R ɹ red, S s sun, SH ʃ she, T t tea, TH θ thin,
    UH ʊ book, UW u blue, V v van, W w wet, Y j yes, Z z zoo, ZH ʒ vision"""
PHONES = {name: (symbol, example) for name, symbol, example in map(str.split, _TABLE.split(","))}
ARPABET = list(PHONES)
#: Two vowels have a symbol of their own when unstressed.
UNSTRESSED = {"AH0": ("ə", "about"), "ER0": ("ɚ", "butter")}
#: Pairs come first, so that they match before their first halves do.
FROM_IPA = dict(
    pair.split("=")
    for pair in (  # noqa: SIM905
        "aɪ=AY aʊ=AW eɪ=EY oʊ=OW əʊ=OW ɔɪ=OY tʃ=CH dʒ=JH ɑ=AA ɒ=AA æ=AE a=AE ʌ=AH ə=AH ɐ=AH ɔ=AO o=AO ɛ=EH e=EH ɚ=ER "
        "ɝ=ER ɜ=ER ɪ=IH ᵻ=IH i=IY ʊ=UH u=UW b=B d=D ð=DH f=F ɡ=G g=G h=HH k=K x=K l=L ɫ=L ɬ=L m=M n=N ŋ=NG p=P ɹ=R r=R "
        "s=S ʃ=SH t=T ɾ=T ʔ=T θ=TH v=V w=W ʍ=W j=Y z=Z ʒ=ZH ʧ=CH ʤ=JH"
    ).split()
)


def bare(phone: str) -> str:
    """A phone without its stress."""
    return phone.rstrip("012")


def is_vowel(phone: str) -> bool:
    """Whether an ARPAbet phone is a vowel."""
    return phone[0] in "AEIOU"


def symbol(phone: str) -> str:
    """The IPA symbol of an ARPAbet phone. Any other phone is in IPA already.

    >>> symbol("AH1"), symbol("AH0")
    ('ʌ', 'ə')
    """
    return (UNSTRESSED.get(phone) or PHONES.get(bare(phone)) or (phone,))[0]


def example(ipa: str) -> str | None:
    """A word in which the sound with this IPA symbol is heard."""
    return dict([*PHONES.values(), *UNSTRESSED.values()]).get(ipa)


def from_ipa(ipa: str) -> Pronunciation:
    """ARPAbet with stress. Symbols that English has no use for are passed over.

    >>> from_ipa("təˈmɑːtəʊ")
    ('T', 'AH0', 'M', 'AA1', 'T', 'OW0')
    """
    phones, stress = [], "0"
    for found in re.findall("|".join([*FROM_IPA, "[ˈˌ]"]), ipa):
        if found in "ˈˌ":
            stress = "1" if found == "ˈ" else "2"
        elif is_vowel(FROM_IPA[found]):
            phones.append(FROM_IPA[found] + stress)
            stress = "0"
        else:
            phones.append(FROM_IPA[found])
    return tuple(phones)


def parse(written: str) -> Pronunciation:
    """A pronunciation as a caller writes it: ARPAbet parted by spaces, or IPA. Where it marks no stress, none is given.

    >>> parse("r eh1 d"), parse("/ɹɛd/")
    (('R', 'EH1', 'D'), ('R', 'EH', 'D'))
    """
    names = written.upper().split()
    if names and all(bare(name) in PHONES and len(name) - len(bare(name)) <= is_vowel(name) for name in names):
        return tuple(names)
    ipa = re.sub("[\\s/\\[\\]().ː:ˑ\u0361\u0329\u032f\u032cʰ-]", "", written).replace("'", "ˈ")
    # Dictionaries write the vowels of "bird" and "butter" with an r of their own.
    ipa = re.sub("ə[rɹ](?![ˈˌ]?[aeiouæɑɒɔəɛɪʊʌ])", "ɚ", re.sub("ɜ[rɹ]", "ɝ", ipa))
    if re.sub("|".join([*FROM_IPA, "[ˈˌ]"]), "", ipa) or not (phones := from_ipa(ipa)):
        raise InputError(
            f"{written!r} is no English pronunciation. Give ARPAbet with spaces, as in 'R EH1 D', or IPA, as in 'ɹɛd'."
        )
    return phones if "ˈ" in ipa else tuple(map(bare, phones))
