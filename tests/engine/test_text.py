from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdt_tui import Engine, Post, TdtError
from tdt_tui.engine.text.reading import MOST_WORDS, read_posts
from tdt_tui.engine.text.scanner import BEGINNING

NOW = datetime(2026, 3, 2, tzinfo=UTC)


def words_of(text):
    reading = read_posts([Post(NOW, text)])
    words = reading.words[: reading.posts["end_word"][0]]
    return words[words["kind"] != BEGINNING]


def written(text):
    return list(dict.fromkeys(text[word["start"] : word["start"] + word["length"]] for word in words_of(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the ferry, and a storm!", ["ferry", "storm"]),
        ("fish &amp; chips &#8230;", ["fish", "chips"]),
        ("$OSTR up", ["$OSTR"]),
        ("#StormIda", ["#StormIda", "Storm", "Ida"]),
        ("ferry🚢🇮🇪", ["ferry", "🚢", "🇮🇪"]),
        ("दिल्ली में बारिश", ["दिल्ली", "बारिश"]),
        ("東京で地震", ["東京", "地震"]),
        ("北京的地铁", ["北京", "地铁"]),
        ("ตำรวจและโรงเรียน", ["ตำรวจ", "โรงเรียน"]),
        ("RT @someone: ferry agro…", ["ferry"]),
    ],
)
def test_text_is_split_into_its_usable_words(text, expected):
    assert written(text) == expected


@pytest.mark.parametrize(
    "spellings", [("Café", "cafe\u0301", "CAFE"), ("floods", "flooding", "#flood"), ("ｆｅｒｒｙ", "𝐟𝐞𝐫𝐫𝐲", "ferry")]
)
def test_spellings_of_a_word_are_one_term(spellings):
    assert len({int(words_of(spelling)["key"][0]) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("text", "common"),
    [
        ("Le pont de Brévane est fermé pour les travaux dans la ville", "le de est pour les dans la"),
        ("Die Brücke von Altwede ist nicht mehr offen und das ist schlimm", "die von ist nicht mehr und das"),
        ("El puente de Valdoria está cerrado por las obras para todos", "el de está por las para todos"),
        ("Мост в Залесье закрыт и это не так уж плохо", "в и это не так"),
        ("الجسر في المدينة مغلق من الصباح إلى المساء", "في من إلى"),
        ("東京の橋は工事のために閉鎖されています", "の は ため に さ れ て い ます"),
    ],
)
def test_common_words_of_any_language_never_head_a_topic(busy, text, common):
    topic = [busy.say(text) for _ in range(3)][-1]
    words = busy.engine.inspect(topic).topic.words
    assert words
    assert not {word.casefold() for word in words} & set(common.split())


@pytest.mark.parametrize("unit", ["a", "ferry ", "#", "@a", "東", "&", "e\u0301", "http://", "🚢", "#aB"])
def test_a_huge_post_gives_a_bounded_number_of_words(unit):
    assert len(words_of(unit * 200_000)) <= MOST_WORDS


def test_a_time_without_a_zone_is_refused():
    with pytest.raises(TdtError, match="time zone"):
        Engine().feed([Post(datetime(2026, 3, 2), "ferry")])


def test_any_text_can_be_fed_and_shown():
    engine = Engine()
    pieces = st.sampled_from(["#", "@", "RT @", "&", "…", " ", "www.", "\ud83d", "東京", "🇮"]) | st.text(max_size=8)

    @settings(max_examples=150, deadline=None, derandomize=True, database=None)
    @given(st.lists(pieces, max_size=12).map("".join))
    def check(text):
        topic = int(engine.feed([Post(NOW, text)] * 2).topics[-1])
        assert not topic or all(word for word in engine.inspect(topic).topic.words)
        assert all(written(text))

    check()
