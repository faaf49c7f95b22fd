from collections import Counter

import numpy as np
import pytest

from tdt_tui import Engine
from tdt_tui.engine.merges import Merges
from tdt_tui.learning.topic_scores import score_topics
from tdt_tui.sources.simulator import simulate

FERRY = "Ferry Marigold aground near Skerrow lighthouse, passengers evacuated by lifeboat"
BAKERY = "Sourdough bakery wins pastry medal for cardamom buns"


def test_like_posts_share_a_topic_and_unlike_ones_do_not(busy):
    ferry, bakery = busy.say(FERRY), busy.say(BAKERY)
    assert ferry != bakery
    assert busy.say("Lifeboats evacuating the ferry Marigold") == ferry
    assert busy.say("Those cardamom buns deserved the medal") == bakery


@pytest.mark.parametrize(
    "text", ["", "   ", "it is what it is", "!!! ???", "https://example.org/a", "&amp; &gt;", "ㅠㅠ ㅋㅋ"]
)
def test_a_post_with_no_usable_word_has_no_topic(busy, text):
    assert busy.say(text) == 0


def test_a_retweet_joins_its_original_whatever_is_left_of_its_text(busy):
    long_text = (
        f"and so it is that we have to say to you all what it is that we have had to do, and it is this: {FERRY}"
    )
    original = busy.say(long_text, id="original")
    assert busy.say("RT @someone: and so it is…", retweet_of="original") == original
    assert busy.say(f"RT @someone: {long_text[:93]}…") == original


@pytest.mark.parametrize("evidence", ["reply_to", "quote_of", "link"])
def test_replies_quotes_and_shared_links_count_as_evidence(busy, evidence):
    def joins(other_words, is_tied):
        name, link = busy.noise(1)[:5], f" https://example.org/{busy.noise(1)}" * (evidence == "link")
        topic = busy.say(f"{name} {busy.noise(3)}{link}", id=name)
        fields = {evidence: name} if is_tied and not link else {}
        return busy.say(f"{name} {busy.noise(other_words)}{link * is_tied}", **fields) == topic

    assert sum(joins(words, True) for words in range(12)) > sum(joins(words, False) for words in range(12))


def test_topics_that_turn_out_to_be_one_story_merge_into_the_larger(busy):
    larger = [busy.say(f"Ferry Marigold aground {busy.noise(1)}") for _ in range(8)][-1]
    smaller = [busy.say(f"Skerrow lifeboat launched {busy.noise(1)}") for _ in range(3)][-1]
    assert larger != smaller
    for _ in range(12):
        busy.say("Skerrow lifeboat launched to ferry Marigold, aground")
    assert busy.merges.survivors(np.array([larger, smaller])).tolist() == [larger, larger]
    detail = busy.engine.inspect(smaller)
    assert (detail.topic.id, detail.topic.signals.size, sum(detail.topic.history)) == (larger, 23, 23)


def test_a_topic_fades_and_then_ends(busy):
    topic = busy.say(FERRY)
    assert busy.engine.inspect(topic).topic.state == "growing"
    busy.chatter(300)
    assert busy.engine.inspect(topic).topic.state == "fading"
    busy.chatter(6000)
    assert busy.engine.inspect(topic) is None
    assert busy.say(FERRY) != topic


@pytest.mark.parametrize("search_term", ["#Ostrel", "@OstrelTransit", "Ostrel Transit"])
def test_a_search_term_holds_no_topic_together(stream, search_term):
    stream.chatter(100, suffix=search_term)
    topics = stream.feed([stream.post(f"{stream.noise(2)} {search_term}") for _ in range(300)])
    assert max(Counter(topics).values()) <= 2


def test_floods_are_marked_and_rank_below_a_smaller_story_told_by_many(busy):
    posts = []
    for number in range(60):
        posts.append(busy.post(f"Claim your free crypto airdrop tokens today, limited wallet bonus {number}", 5))
        posts.append(busy.post(f"Repainting vintage tractors gazette {busy.noise(2)}", 5, author="tireless"))
        posts += [busy.post(busy.noise(), 5) for _ in range(8)]
        if number % 3 == 0:
            posts.append(busy.post(f"Ferry Marigold aground {busy.noise(2)}", 5))
    busy.feed(posts)
    story, *floods = busy.engine.snapshot(3).topics
    assert (story.flood, story.signals.size) == (None, 20)
    assert {topic.flood for topic in floods} == {"copy-paste", "one account"}


def test_a_topic_is_shown_in_its_writers_words_with_its_first_post(busy):
    first = busy.post("Rescuers reaching the Marigold Ferry now")
    topic = busy.feed([first])[0]
    for _ in range(5):
        busy.say(f"The Marigold Ferry is listing, say rescuers {busy.noise(1)}")
    detail = busy.engine.inspect(topic)
    assert detail.topic.words[0] == "Marigold Ferry"
    assert "rescuers" in " ".join(detail.topic.words)
    assert detail.first_post == first
    assert "listing" in detail.topic.headline.text


def test_a_deleted_post_is_not_shown_but_still_counts(busy):
    topic = busy.say(f"{FERRY} Quillfeather", id="regretted")
    busy.say("Ferry Marigold aground")
    busy.engine.delete(["regretted"])
    detail = busy.engine.inspect(topic)
    assert detail.topic.signals.size == 2
    assert "Quillfeather" not in repr(detail)


def test_simulated_stories_are_found():
    posts = list(simulate(seed=5, hours=24))
    update, merges = Engine().feed(posts), Merges()
    merges.add(update.merges)
    assert score_topics([post.label for post in posts], merges.survivors(update.topics))["bcubed"] > 0.75
