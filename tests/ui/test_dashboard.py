import csv
import json
import re
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from tdt_tui.outputs.links import link_to
from tdt_tui.posts import Batch, Post
from tdt_tui.ui.actions import ACTIONS
from tdt_tui.ui.times import parse_destination

HOSTILE = "[/] [@click=app.quit]x \x1b]0;t\x07\x1b[31m \x9b2J \u202eabc\u200f 漢字 👍🏽❤️ <script>alert(1)</script> \\"


def test_the_journey_from_an_alert_to_its_export(drive, stream, tmp_path):
    async def script(operator):
        view = operator.app.view
        await operator.enter("/", "derail")
        await operator.press("n")
        (row,) = view.frame.alerts
        assert "emerging" in operator.screen
        assert ["▲ emerging" in toast.title for toast in operator.app._notifications] == [True]
        await operator.press("enter")
        assert row.alert.reasons[0] in operator.screen
        await operator.press("n")  # On to its `major` alert, so that two hours ago it had begun.
        await operator.enter("t", "+3h")
        first, author = view.frame.dossier.first_post, view.frame.dossier.authors[0]
        assert first.label.startswith("derail")
        await operator.press("tab", "tab")
        assert re.search(rf"First .* @{first.author}", operator.screen)
        await operator.press("c")
        assert operator.app.clipboard == first.text
        await operator.press("tab")
        assert f"@{author.name}" in operator.screen
        then = operator.app.feed.status.time - timedelta(hours=2)
        await operator.enter("t", "-2h")
        assert view.frame.snapshot.posts == sum(post.created_at <= then for post in stream)
        await operator.enter("e", "")
        (path,) = tmp_path.glob("tdt-topic-*.csv")
        with path.open(encoding="utf-8-sig", newline="") as file:
            ids = [record["id"] for record in csv.DictReader(file)]
        assert (ids[0], len(ids)) == (first.id, view.frame.selected_row.topic.signals.size)
        await operator.enter("e", path.name)
        assert "File exists" in operator.screen
        await operator.enter("t", "start")
        assert "not begun" in operator.screen

    drive(script, until="+1m")


def test_the_selection_follows_its_topic_through_sorting_and_filtering(drive):
    async def script(operator):
        view, topics = operator.app.view, operator.app.pages.topics
        await operator.press("j", "j")
        chosen = view.topic
        await operator.press("s", "s", "s", "s")
        sizes = [row.topic.signals.size for row in topics.items(view.frame)]
        assert sizes == sorted(sizes, reverse=True)
        await operator.press("S")
        assert topics.current().topic.id == chosen
        await operator.enter("/", "is:major")
        assert {row.state for row in view.frame.rows} == {"major"}
        await operator.enter("/", " lang:fr")
        assert "No live topic matches" in operator.screen
        await operator.press("escape")
        assert view.frame.matching == view.frame.snapshot.live_topics

    drive(script)


def test_marks_can_be_undone_and_survive_a_restart(drive):
    async def mark(operator):
        await operator.press("j", "j", "p")
        await operator.enter("r", "Our own name")
        await operator.enter("M", "@Somebody")
        await operator.enter("M", "tram")
        await operator.press("u", "greater_than_sign", "3", "x", "j", "a")

    async def check(operator):
        frame = operator.app.view.frame
        assert "★ Our own name" in operator.lines[7]
        controls = frame.snapshot.controls
        assert (controls.muted_authors, controls.muted_words) == (("somebody",), ())
        assert controls.probability == pytest.approx(
            operator.app.feed.workspace.engine.config.alerts.probability - 0.05
        )
        assert [mark.value for mark in frame.marks if mark.kind == "verdict"] == ["wrong"]
        await operator.press("6", "tab", "tab", "d")
        assert operator.app.view.frame.snapshot.controls.probability != controls.probability

    drive(mark)
    drive(check)


def test_search_lists_the_earliest_first_and_opens_replies(drive, stream):
    by_id = {post.id: post for post in stream}
    reply = next(post for post in stream if post.reply_to in by_id and not by_id[post.reply_to].reply_to)
    parent = by_id[reply.reply_to]

    async def script(operator):
        await operator.enter("5", f'@{parent.author} "{parent.text[:25]}"')
        assert operator.app.pages.results.post() == parent
        await operator.press("enter")
        assert (1, reply) in operator.app.view.frame.thread
        assert f"@{reply.author}" in operator.screen
        await operator.press("escape")
        assert operator.app.panel is operator.app.pages.results

    drive(script)


def test_a_frozen_view_holds_while_posts_come_in(drive):
    async def script(operator):
        await operator.press("f")
        before = operator.lines[2:-1]
        operator.app.feed.shift(4 * 3600)
        await operator.settle()
        assert operator.lines[2:-1] == before
        await operator.press("f")
        assert operator.lines[2:-1] != before

    drive(script, until="+5h")


def test_the_mouse_and_the_palette_reach_the_actions(drive):
    async def script(operator):
        app, pilot = operator.app, operator.pilot
        await pilot.click(app.canvas, offset=(60, 9))
        assert app.pages.topics.index(app.pages.topics.items(app.view.frame)) == 2
        await pilot.click(app.canvas, offset=(operator.lines[1].index("Alerts"), 1))
        assert app.view.page == "alerts"
        await pilot.press("colon", *"themes")
        await app.workers.wait_for_complete()
        assert len(list(app.get_system_commands(app.screen))) == len(ACTIONS) - 1
        while app.view.page != "themes":
            assert len(app.screen_stack) > 1 or app.view.page == "alerts"
            await pilot.pause(0.05)
            await pilot.press(*["enter"] * (len(app.screen_stack) > 1))
        await operator.press("F")
        assert [fit.model for fit in app.view.fits] == ["svd", "nmf", "lda"]
        assert "NPMI" in operator.screen

    drive(script, until="+5h")


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags = set()
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *dict(attributes)}


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
def test_hostile_text_stays_text_on_every_page_and_in_every_file(drive, stream, tmp_path, size):
    posts = [
        replace(post, text=f"=1+1;=2 {post.text} {HOSTILE}", author=HOSTILE + post.author) for post in stream[:900]
    ]

    async def script(operator):
        await operator.enter("r", "[/] <b>")
        for key in ("1", "3", "4", "6", "1", "2", *["tab"] * 5, "shift+tab", "shift+tab", "shift+tab", "enter"):
            await operator.press(key)
            assert {cell_len(line) for line in operator.lines} == {size[0]}
            assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\ufe0f]", operator.screen)
        await operator.press("1", "2")
        for name in ("a.csv", "a.json", "a.md"):
            await operator.enter("e", name)
        await operator.enter("R", "a.html")

    drive(script, [Batch(posts)], size)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert all(record["text"].startswith("'=1+1;'=2") for record in csv.DictReader(file))
    assert json.loads((tmp_path / "a.json").read_text())["posts"][0]["text"].endswith(HOSTILE)
    assert not re.search(r"(?<!\\)[<\[]|\x1b", (tmp_path / "a.md").read_text("utf-8"))
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert not {"script", "src", "link"} & Tags(page).tags


def test_every_page_draws_at_any_size_and_with_no_colour(drive, monkeypatch):
    async def script(operator):
        for width, height in ((20, 5), (45, 12), (119, 33), (120, 33), (200, 60)):
            await operator.pilot.resize_terminal(width, height)
            for key in ("1", "2", "3", "4", "6", "question_mark"):
                await operator.press(key)
                assert {cell_len(line) for line in operator.lines} == {width}
        assert not any(segment.style.color for segment in operator.app.canvas.render_line(0))

    monkeypatch.setenv("NO_COLOR", "1")
    drive(script, until="+6h")


def test_a_failure_shows_over_the_last_data(drive, stream):
    def batches():
        yield Batch(stream[:600])
        raise RuntimeError("out of cheese")

    async def script(operator):
        assert "FAILED" in operator.screen
        assert "out of cheese" in operator.screen
        await operator.press("enter")
        assert "Growth" in operator.screen

    assert "out of cheese" in drive(script, batches()).failure


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2h", -7200),
        ("+1h 30m", 5400),
        ("18:05", datetime(2020, 12, 31, 18, 5, tzinfo=UTC)),
        ("3 Dec 18:05", datetime(2020, 12, 3, 18, 5, tzinfo=UTC)),
        ("18 jan", datetime(2021, 1, 18, tzinfo=UTC)),
        ("2020-10-03T18:05+01:00", datetime(2020, 10, 3, 17, 5, tzinfo=UTC)),
    ],
)
def test_times_are_read_as_people_type_them(text, expected):
    assert parse_destination(text, datetime(2020, 12, 31, 9, tzinfo=UTC)) == expected


@pytest.mark.parametrize("text", ["03/12", "soon", "-2", "99:99"])
def test_an_unclear_time_is_refused(text):
    with pytest.raises(ValueError, match=text):
        parse_destination(text, datetime(2020, 12, 31, tzinfo=UTC))


def test_links_are_made_only_from_ids_that_tell_their_network():
    time = datetime(2020, 12, 14, 12, tzinfo=UTC)
    snowflake = str((int(time.timestamp() * 1000) - 1288834974657) << 22)
    assert link_to(Post(time, "", snowflake)) == f"https://x.com/i/web/status/{snowflake}"
    assert link_to(Post(time, "", "at://did:plc:a/app.bsky.feed.post/b")) == "https://bsky.app/profile/did:plc:a/post/b"
    assert link_to(Post(time, "", str(int(time.timestamp() * 1000) << 16))) == ""


def test_a_rule_is_previewed_as_it_is_typed_and_a_note_reaches_the_hand_over(drive, tmp_path):
    async def script(operator):
        await operator.press("w", *"tram is:x")
        assert "is: takes original" in operator.app.view.prompt_help
        await operator.press("backspace", *"reply")
        assert re.match(r"would have fired [1-9]", operator.app.view.prompt_help)
        await operator.press("enter")
        assert operator.app.view.frame.snapshot.controls.watch_rules == ("tram is:reply",)
        await operator.enter("H", "start")
        await operator.enter("W", "Ring Sam")
        assert "Note: Ring Sam" in operator.screen
        await operator.enter("e", "")
        assert "Ring Sam" in (tmp_path / "tdt-handover.md").read_text("utf-8")

    drive(script)
