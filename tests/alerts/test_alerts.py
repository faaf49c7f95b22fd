"""One story, one alert; its explanation; and the running score."""

from datetime import timedelta

import pytest

from tdt_tui import Engine, TdtError
from tdt_tui.engine.alerts.predictor import bar
from tdt_tui.engine.commands import Mute, SetSensitivity, Watch

TRAM = "Tram derailed beside Harbour Viaduct"
FERRY = "Ferry strike cancels Northquay sailings"


def test_a_fast_story_is_foretold_explained_and_scored(desk):
    topic = desk.story(TRAM, 60)
    emerging, major = desk.alerts
    assert (emerging.kind, emerging.outcome, major.kind, major.signals.size) == ("emerging", "pending", "major", 50)
    assert 2 <= len(emerging.reasons) <= 3
    assert f"{emerging.signals.size} of the 50 posts in 24h" in emerging.reasons[-1]
    assert "new authors" in emerging.reasons[0]
    assert 0 < emerging.time_to_major.soonest < emerging.time_to_major.expected < emerging.time_to_major.latest
    snapshot, lead = desk.engine.snapshot(), (major.time - emerging.time).total_seconds()
    assert [(alert.outcome, alert.lead) for alert in snapshot.alerts] == [("hit", lead)] * 2
    assert (snapshot.score.hits, snapshot.score.pending, snapshot.score.median_lead) == (1, 0, lead)
    assert desk.engine.inspect(topic).verdict == "Became major after an alert."


def test_a_story_that_fizzles_is_a_false_alarm_and_lowers_later_chances(desk, new_desk):
    desk.story(TRAM, 35)
    assert desk.chatter(47).engine.snapshot().score.pending == 1
    snapshot = desk.chatter(2).engine.snapshot()
    assert (snapshot.alerts[0].outcome, snapshot.score.false_alarms, snapshot.score.pending) == ("false alarm", 1, 0)
    silent = new_desk(alerts={"probability": 0.9999}).chatter(12)
    silent.story(TRAM, 35)
    silent.chatter(47).chatter(2)
    chances = [one.engine.inspect(one.story(FERRY, 30)).topic.probability for one in (desk, silent)]
    assert chances[0] < chances[1]


def test_a_major_topic_with_no_warning_is_a_miss(desk):
    desk.engine.command(SetSensitivity(0.999999))
    topic = desk.story(TRAM, 20)
    assert "needs 100%" in desk.engine.inspect(topic).verdict
    desk.story(TRAM, 40)
    assert [(alert.kind, alert.outcome) for alert in desk.alerts] == [("major", "miss")]
    assert desk.engine.snapshot().score.misses == 1


def test_a_lower_bar_alerts_earlier(new_desk):
    sizes = []
    for probability in (0.2, 0.8):
        desk = new_desk(alerts={"probability": probability}).chatter(12)
        desk.story(TRAM, 49, wait=60)
        sizes.append(desk.alerts[0].signals.size)
    assert sizes[0] < sizes[1]


def test_a_warning_with_time_to_spare_or_too_late_must_be_surer():
    odds = [chance / (1 - chance) for chance in (bar(0.5, False, slack) for slack in (-0.1, 0, 2, 3, 9))]
    assert odds == pytest.approx([5, 1, 1, 2, 5])


def test_a_burst_is_not_held_back_as_late_for_an_old_stray_post(new_desk):
    desk = new_desk().chatter(12)
    desk.story(TRAM, 1)
    desk.chatter(20).story(TRAM, 49)
    assert desk.kinds() == ["emerging", "major"]
    assert desk.alerts[0].probability < bar(desk.engine.config.alerts.probability, False, -1)


def test_an_offshoot_of_a_major_story_raises_no_alert_but_another_story_does(desk):
    first = desk.story(f"Zorblat {TRAM}", 120)
    desk.chatter(3)
    offshoot = desk.story("Zorblat inquiry chair resigns after leaked memo scandal", 30)
    assert offshoot != first
    assert desk.kinds() == ["emerging", "major"]
    assert "story" in desk.engine.inspect(offshoot).verdict
    desk.story(FERRY, 30)
    assert desk.kinds() == ["emerging", "major", "emerging"]


def test_a_flood_raises_no_alert(desk):
    one_account = desk.story(TRAM, 80, author="bot")
    copied = desk.feed([desk.post(f"{FERRY}, claim your refund voucher") for _ in range(80)])
    assert desk.alerts == []
    assert all("flood" in desk.engine.inspect(topic).verdict for topic in (one_account, copied))


@pytest.mark.parametrize(
    ("hours", "per_hour", "recurs"), [(24, 30, "daily"), (168, 30, "weekly"), (168, 1, "weekly"), (24, 400, "daily")]
)
def test_a_ritual_ranks_below_a_new_story_of_its_size(new_desk, hours, per_hour, recurs):
    desk = new_desk().chatter(12, per_hour)
    desk.story(TRAM, 20)
    desk.chatter(hours, per_hour)
    desk.feed([desk.post(f"{words} {desk.noise(3)}") for _ in range(25) for words in (FERRY, TRAM)])
    first, second = desk.engine.snapshot().topics[:2]
    assert [(topic.headline.text[:4], topic.recurs) for topic in (first, second)] == [("Ferr", None), ("Tram", recurs)]


@pytest.mark.parametrize("pauses", [[60], [4] * 6])
def test_a_story_that_returns_off_schedule_or_never_stops_is_no_ritual(desk, pauses):
    for hours in pauses:
        desk.story(TRAM, 5)
        desk.chatter(hours)
    assert desk.engine.inspect(desk.story(TRAM, 15)).topic.recurs is None


@pytest.mark.parametrize("what", ["topic", "word", "author"])
def test_muting_silences_a_topic_until_it_is_undone(desk, what):
    topic = desk.story(f"RT @Herald: {TRAM}", 2)
    target = {"topic": topic, "word": " VIADUCT ", "author": "@herald"}[what]
    desk.engine.command(Mute(what, target))
    desk.story(f"RT @Herald: {TRAM}", 35)
    assert desk.alerts == []
    assert desk.engine.snapshot().topics[0].muted
    assert "muted" in desk.engine.inspect(topic).verdict
    desk.engine.command(Mute(what, target, undo=True))
    desk.story(f"RT @Herald: {TRAM}", 20)
    assert desk.kinds() == ["emerging", "major"]


def test_only_a_whole_word_is_muted(desk):
    desk.engine.command(Mute("word", "rail"))
    desk.story(TRAM, 55)
    assert desk.kinds() == ["emerging", "major"]


def test_a_watched_word_alerts_on_the_very_post_and_does_not_nag(desk):
    desk.engine.command(Watch("Gas  leak"))
    texts = ["Vegas leaks nothing", "Possible GAS leak at the depot", "gas leak!", desk.noise()]
    posts = [desk.post(text) for text in texts]
    desk.feed(posts)
    (alert,) = desk.alerts
    assert (alert.kind, alert.time, alert.post_ids[-1]) == ("watch", posts[1].created_at, posts[1].id)
    desk.engine.command(Watch("gas leak", undo=True))
    desk.chatter(2).feed([desk.post("Another gas leak, in Millbrook")])
    assert len(desk.alerts) == 1


@pytest.mark.parametrize("command", [SetSensitivity(1), Watch(" "), Mute("author", "@"), Mute("topic", "seven")])
def test_a_senseless_command_is_refused(desk, command):
    before = desk.engine.snapshot().controls
    with pytest.raises(TdtError):
        desk.engine.command(command)
    assert desk.engine.snapshot().controls == before


def test_commands_and_the_score_survive_a_checkpoint_at_any_batch_size(desk, tmp_path):
    desk.story(TRAM, 30)
    for command in (Watch("northquay"), Mute("word", "casino"), SetSensitivity(0.3)):
        desk.engine.command(command)
    desk.engine.save(tmp_path / "checkpoint")
    restored = Engine.restore(tmp_path / "checkpoint")
    stories = (TRAM, FERRY, "Casino jackpot bonus spins")
    posts = [desk.post(f"{words} {desk.noise(3)}") for _ in range(55) for words in stories]
    assert desk.engine.feed(posts).alerts == tuple(alert for post in posts for alert in restored.feed([post]).alerts)
    assert desk.engine.snapshot() == restored.snapshot()
    assert restored.snapshot().score.hits == 2
    assert "watch" in [alert.kind for alert in restored.snapshot().alerts]


def test_outcomes_resolve_while_the_stream_is_quiet(desk):
    desk.story(TRAM, 35)
    for hours in range(1, 50):
        desk.engine.tick(desk.now + timedelta(hours=hours))
    assert desk.engine.snapshot().score.false_alarms == 1


@pytest.mark.parametrize("learner", ["co-training", "ensemble"])
def test_a_setting_hands_the_decision_to_a_lectures_learner(new_desk, learner):
    desk = new_desk(alerts={"learner": learner, "probability": 0.01}).chatter(12)
    desk.story(TRAM, 55)
    assert desk.kinds() == ["emerging", "major"]
    assert desk.alerts[0].signals.size >= 10  # They are shown topics from a fifth of the threshold.
