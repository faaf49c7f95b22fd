"""f1 to f6, keywords and key users, against values worked out on paper."""

from math import log

import pytest

TEXT = "Tram derailed beside Harbour Viaduct"
HOUR = 3600


@pytest.fixture
def signals(new_desk):
    """Window 0: ann writes two tweets, and bob one. Window 1: nothing. Window 2: cy retweets ann's first, as does
    bob, and cy writes one. The profile has the account ann and the keywords tram and ferry.
    """
    desk = new_desk(profile={"accounts": ["@Ann"], "keywords": ["trams", "ferry"]})
    topic = desk.feed(
        [
            desk.post(TEXT, author="ann", followers=97, id="first"),
            desk.post(f"{TEXT}!", author="ann", followers=97),
            desk.post(f"{TEXT}?", author="bob"),
            desk.post(f"RT @ann: {TEXT}", 2 * HOUR, author="cy"),
            desk.post(TEXT, author="bob", retweet_of="first"),
            desk.post(f"{TEXT}.", author="cy"),
        ]
    )
    found = desk.engine.inspect(topic).topic.signals
    assert (found.size, found.authors, found.retweets) == (6, 3, 2)
    return found


def test_rates_of_authors_posts_and_retweets(signals):
    assert signals.f1 == pytest.approx(2 / (2 / 3 + 0 / 2 + 2))
    assert signals.f2 == pytest.approx(3 / (3 / 3 + 0 / 2 + 3))
    assert signals.f3 == pytest.approx(2 / (0 / 3 + 0 / 2 + 2))


def test_overlap_with_key_users(signals):
    assert signals.f4 == pytest.approx(1 / 3)


def test_overlap_with_keywords(new_desk):
    desk = new_desk(profile={"keywords": ["trams", "ferry"]})
    topic = desk.feed([desk.post("tram fire depot smoke"), desk.post("depot tram smoke fire")])
    assert desk.engine.inspect(topic).topic.signals.f5 == pytest.approx(1 / 4)


def test_rate_of_tweet_authority(signals):
    # Each has 2 of 6 posts. Followers + 1 are 98, 1 and 1. Retweets received + 1 are 3, 1 and 1.
    ann = log(1 + (2 / 6 + 98 / 100 + 3 / 5) / 3)
    bob = cy = log(1 + (2 / 6 + 1 / 100 + 1 / 5) / 3)
    first_window = (ann + ann + bob) / 3
    last_window = ((cy + bob) + cy) / 2  # Two tweets: ann's first, through its retweeters, and cy's own.
    assert signals.f6 == pytest.approx(last_window / (first_window / 3 + last_window), rel=1e-5)


def test_a_topic_with_no_post_in_the_open_window_has_rates_of_zero(desk):
    topic = desk.story(TEXT, 4)
    signals = desk.chatter(2).engine.inspect(topic).topic.signals
    assert (signals.f1, signals.f2, signals.f3, signals.f6) == (0, 0, 0, 0)


def test_key_users_are_those_whom_others_retweet_answer_and_mention(new_desk):
    desk = new_desk()
    posts = [desk.post(desk.noise(), author="Origin", id="question")]
    posts += [desk.post(f"RT @Herald: {desk.noise()}") for _ in range(16)]
    posts += [desk.post(f"{desk.noise()} @Mayor_Office") for _ in range(8)]
    posts += [desk.post(desk.noise(), reply_to="question") for _ in range(7)]
    desk.feed([*posts, desk.post("The first 32 posts are studied before this one")])
    own = 0.15 / 32
    names, authorities = zip(*desk.engine.snapshot().profile.key_users[:4], strict=True)
    assert names[:3] == ("Herald", "Origin", "Mayor_Office")
    assert authorities == pytest.approx((0.85 * 16 * own, own + 0.85 * 7 * own, 0.85 * 8 * own, own), rel=1e-5)


def test_dynamic_keywords_are_words_that_several_authors_have_just_taken_up(new_desk):
    desk = new_desk()
    desk.feed([desk.post(f"metro {desk.noise()}", 60) for _ in range(719)])
    rising = [desk.post(f"metro sinkhole {desk.noise()}", 1) for _ in range(60)]
    one_voice = [desk.post(f"metro casino {desk.noise()}", 1, author="bot") for _ in range(180)]
    desk.feed([*rising, *one_voice, desk.post("a window closes", HOUR)])
    profile = desk.engine.snapshot().profile
    assert profile.dynamic_keywords[0][0] == "sinkhole"
    assert "casino" not in dict(profile.dynamic_keywords)
    assert profile.leading_words[0][0] == "metro"
