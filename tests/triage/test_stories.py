import random
from collections import Counter
from datetime import timedelta
from io import BytesIO

from msgspec.structs import replace

from tdt_tui import Engine, Post
from tdt_tui.engine.commands import Mute
from tdt_tui.engine.triage.tone import negative_share
from tdt_tui.sources.simulator import START, incidents
from tests.triage.conftest import CONFIG


def hour(alert):
    return (alert.time - START) / timedelta(hours=1)


def until(posts, hours):
    return [post for post in posts if post.created_at < START + timedelta(hours=hours)]


def test_our_own_campaign_is_labelled_from_retweets_alone_and_does_not_page(about):
    assert [(a.kind, a.label, a.level) for a in about("campaign")] == [
        ("emerging", "ours", "digest"),
        ("major", "ours", "digest"),
    ]


def test_mass_tagging_is_labelled_though_its_retweets_are_clipped(about, posts):
    assert all(post.text.count("@") < 5 for post in posts if post.label == "tagging" and post.retweet_of)
    assert {(alert.label, alert.level) for alert in about("tagging")} == {("mass tagging", "digest")}


def test_a_hostile_story_is_seen_at_its_first_post_and_pages_once(about):
    watch, *later = about("scandal")
    assert (watch.kind, hour(watch)) == ("watch", incidents.FIRST_SIGN)
    assert [alert.kind for alert in later if alert.level == "page"] == ["emerging"]
    assert len({alert.story for alert in later}) == 1


def test_a_new_claim_and_a_much_larger_account_each_raise_an_update(about, engine):
    claim, account = (alert for alert in about("scandal") if alert.kind == "update")
    assert 0 <= hour(claim) - incidents.CLAIM < 0.5
    assert "falsified" in claim.words
    assert hour(account) == incidents.CELEBRITY
    assert "2,300,000 followers" in account.reasons[0]
    assert claim.number in [strand.alert for strand in engine.inspect(claim.topic).strands]


def test_a_story_that_keeps_turning_has_five_updates_a_day(posts):
    early, chance = until(posts, 25), random.Random(0)
    engine = Engine(CONFIG)
    story = next(a.story for a in engine.feed(early).alerts if "Marrowby Creek" in a.words and a.story)
    turns = []
    for turn in range(9):
        words = " ".join("".join(chance.choices("bcdfgklmnprstvz", k=7)) for _ in range(3))
        start, text = START + timedelta(hours=25 + 2.5 * turn), f"Marrowby Creek diesel sludge {words}"
        turns += [Post(start + timedelta(seconds=9 * n), text, f"{turn}-{n}", f"u{turn}-{n}") for n in range(80)]
    assert Counter(alert.story for alert in engine.feed(turns).alerts if alert.kind == "update") == {story: 5}


def test_a_slow_persistent_story_reaches_the_digest_once(about):
    assert [(alert.kind, alert.level) for alert in about("grumble")] == [("persistent", "digest")]


def test_a_muted_story_raises_no_update(posts):
    engine = Engine(CONFIG)
    engine.command(Mute("word", "marrowby"))
    alerts, labels = engine.feed(until(posts, 30)).alerts, {post.id: post.label for post in posts}
    assert alerts
    assert "scandal" not in {labels[alert.headline_id] for alert in alerts}


def test_with_no_profile_and_no_rules_nothing_is_triaged(posts):
    alerts = Engine().feed(until(posts, 30)).alerts
    assert {(a.kind, a.level, a.label, a.story) for a in alerts} == {
        ("emerging", "desk", None, 0),
        ("major", "desk", None, 0),
    }


def test_batch_sizes_stops_at_alerts_and_checkpoints_change_nothing(posts, alerts):
    engine, chance, done, raised = Engine(CONFIG), random.Random(1), 0, []
    checkpoints = [len(until(posts, hours)) for hours in (10, incidents.CLAIM)]
    while done < len(posts):
        update = engine.feed(posts[done : done + chance.choice([1, 7, 60, 300])], until_alert=chance.random() < 0.5)
        done, raised = done + len(update.topics), raised + list(update.alerts)
        if checkpoints and done >= checkpoints[0]:
            del checkpoints[0]
            engine.save(saved := BytesIO())
            engine = Engine.restore(saved)
    assert tuple(raised) == alerts


def test_tone_ranks_an_outcry_above_a_campaign_and_is_blank_in_other_languages(posts):
    outcry, campaign = ([post for post in posts if post.label == label] for label in ("scandal", "campaign"))
    assert negative_share(outcry) > 0.8 > 0.2 > negative_share(campaign)
    assert negative_share([replace(post, lang="fr") for post in outcry]) is None
    assert negative_share([Post(START, "Still waiting for a refund after three weeks. Please help")]) == 1
    assert negative_share([Post(START, "Mon train est encore en retard, quelle catastrophe ce matin")]) is None
    assert negative_share([]) is None
