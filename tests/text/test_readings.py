import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.text import dictionary, ipa
from accentlab.text.lexicon import script, split_words


def script_of(text, **options):
    return script(Clip("a", "a.wav", text=text), "en", **options)


def can_say(text, said):
    """Whether some reading of each choice in turn gives the words of `said`."""
    wanted, places = [set(dictionary.pronunciations(word)) for word in said.split()], {0}
    for choice in script_of(text).choices:
        places = {
            place + len(reading)
            for place in places
            for reading in choice
            if len(reading) <= len(wanted) - place
            and all(set(spoken.pronunciations) & word for spoken, word in zip(reading, wanted[place:], strict=False))
        }
    return len(wanted) in places


READINGS = """
the 1980s: the nineteen eighties
the '90s: the nineties
1905: nineteen oh five
2005: two thousand and five | two thousand five | twenty oh five
10:00: ten o'clock | ten
10:45 p.m.: ten forty five p. m. | a quarter to eleven p. m.
7.30am: seven thirty a. m. | half past seven in the morning
17:05: seventeen oh five | five past five
March 3: march third | march the third | the third of march
3rd Jan. 1999: the third of january nineteen ninety nine
12/25/2020: december twenty fifth twenty twenty
25.12.2020: the twenty fifth of december two thousand and twenty
2020-03-04: march fourth twenty twenty
May 3-5: may third to fifth
$3.50: three dollars and fifty cents | three fifty
$1: one dollar
£0.99: ninety nine pence
€2.5m: two point five million euros | two and a half million euros
$5 billion: five billion dollars
US$10: ten u. s. dollars | ten dollars
A$5m: five million australian dollars
3x4: three by four | three times four
20 €: twenty euros
$5-10/month: five to ten dollars a month
10 kg: ten kilograms | ten kilos
1kg: one kilogram
60 km/h: sixty kilometers per hour | sixty kilometers an hour
-5 °C: minus five degrees celsius | negative five degrees
6 ft 2 in: six feet two inches
5'10": five foot ten
20 m²: twenty square meters
3/4: three quarters | three fourths
1½ cups: one and a half cups
2 1/4: two and a quarter
1/2 cup: half a cup
10–20%: ten to twenty percent
1939 - 1945: nineteen thirty nine to nineteen forty five
150: a hundred and fifty | one fifty
10 000: ten thousand
0.5: point five | zero point five
555-0123: five five five oh one two three
21st: twenty first
Henry VIII: henry the eighth
World War I: world war one
Chapter iv: chapter four
Prof. Lee vs. Dr. Ng, e.g. on Elm Rd.: professor lee versus doctor ng for example on elm road
in 1999. 20 came: in nineteen ninety nine twenty came
No. 5: number five
the US: the u. s.
AT&T: a. t. and t.
me@example.com: me at example dot com
Ｒｏｏｍ　１６: room sixteen
"""


@pytest.mark.parametrize(("text", "ways"), [line.rsplit(": ", 1) for line in READINGS.strip().splitlines()])
def test_written_forms_are_said_in_their_usual_ways(text, ways):
    assert [said for said in ways.split(" | ") if not can_say(text, said)] == []


@pytest.mark.parametrize(
    ("text", "said"), [("16", "sixty"), ("then I went", "then one went"), ("no way", "number way")]
)
def test_other_words_are_no_reading(text, said):
    assert not can_say(text, said)


def test_notes_and_tags_are_no_words_but_words_in_brackets_are():
    text = (
        '<p class="a">[noise] We (coughs) <unk> <b>c</b>all<br/>it [Door slams] {laughter} (a) [brown bear]&nbsp;</p>'
    )
    assert split_words(text) == ["We", "call", "it", "a", "brown", "bear"]
    assert split_words("Yes [speaking in foreign language] (xxx) (in English)") == ["Yes", "in", "English"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"0159 $€%.,:/-–'½²°&()a", "000", "May ", "st", " km", "IV", "s", " m"]), max_size=9))
def test_every_reading_gives_sounds_to_every_word(pieces):
    text = "go " + "".join(pieces)
    found = script_of(text, british=True)
    assert found.words == split_words(text)
    always = [set.intersection(*({spoken.word for spoken in way} for way in choice)) for choice in found.choices]
    assert set.union(*always) == set(range(len(found.words)))


@pytest.mark.parametrize(
    ("word", "phones"),
    [("car", "K AA"), ("water", "W AO T AH"), ("bath", "B AA TH"), ("new", "N Y UW"), ("schedule", "SH EH D Y UW L")],
)
def test_british_pronunciations_come_on_request(word, phones):
    assert phones in [" ".join(map(ipa.bare, way)) for way in dictionary.pronunciations(word, british=True)]


@pytest.mark.parametrize("given", ["R EH1 D", "r eh d", "ɹɛd", "/ˈrɛd/"])
def test_one_occurrence_can_be_given_a_pronunciation(given):
    first, _, last = (choice[0][0].pronunciations for choice in script_of(f"read and read{{{given}}}.").choices)
    assert (len(first), last) == (2, (("R", "EH1", "D"),))


def test_a_pronunciation_that_is_none_is_refused():
    with pytest.raises(InputError, match="no English pronunciation"):
        script_of("read{R QQ D}")
