import pytest

from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.text import dictionary, ipa
from accentlab.text.given import check_given, with_given
from accentlab.text.spelling import letters
from accentlab.text.syllables import syllables


@pytest.mark.parametrize(
    "spelt",
    ["th ough t", "b o x x", "N a ti o n", "sh ee p", "c a f é", "wr i t(e)", "d o n(') t", "q u ee n", "u u se d"],
)
def test_each_phone_has_its_letters(spelt):
    """Letters in brackets spell no phone, and one that stands twice spells two."""
    word = spelt.replace("x x", "x").replace("u u", "u").translate(str.maketrans("", "", " ()"))
    found = [word[start:end] for start, end in letters(word, dictionary.pronunciations(word)[0])]
    assert found == [part.partition("(")[0] for part in spelt.replace("se d", "s ed").split()]


def test_digits_spell_all_their_phones():
    assert letters("16", ["S", "IH", "K", "S"]) == ((0, 2),) * 4


@pytest.mark.parametrize(
    "cut", ["banana bə.næ.nə", "singer sɪŋ.ɚ", "instrument ɪn.stɹə.mənt", "athlete æθ.lit", "hmm hm"]
)
def test_syllables_start_with_as_many_consonants_as_words_can(cut):
    word, expected = cut.split()
    phones = dictionary.pronunciations(word)[0]
    assert ".".join("".join(ipa.symbol(phones[index]) for index in span) for span in syllables(phones)) == expected


def test_every_phone_is_in_its_example_word():
    for name, (_, word) in (ipa.PHONES | ipa.UNSTRESSED).items():
        assert any(phone.startswith(name) for phones in dictionary.pronunciations(word) for phone in phones)


def test_a_pronunciation_is_given_by_word_occurrence_or_index():
    clip = Clip("a", "a.wav", text="Read it, read it, read it")
    assert with_given(clip, {"READ": "a", "read#2": "b", 5: "c"}).text == "Read{a} it, read{b} it, read{a} it{c}"
    with pytest.raises(InputError, match="isn't in the text"):
        check_given([clip], {"read#4": "a"})
