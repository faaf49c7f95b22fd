"""One HTML file that needs nothing else: no script, no font, no request."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from html import escape
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from tdt_tui.durations import format_duration
from tdt_tui.engine.compiled import Floats
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.queries.chronicle import Chronicle
from tdt_tui.engine.snapshot import Alert, Snapshot, Theme
from tdt_tui.outputs.links import link_to
from tdt_tui.outputs.report_charts import lead_chart, share_chart, volume_chart
from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.posts import Post

_STORIES = 30
_LISTED_ALERTS = 1000
_CHARTED_SHARE = 0.97  # Of a story's posts. The last few straggle on for weeks.
_ALERT_HEADINGS = "Time (UTC)", "Kind", "Chance", "Posts", "Outcome", "Lead", "Topic"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class _Story(NamedTuple):
    major: Alert
    alerts: Sequence[Alert]
    times: Floats


def report_html(source: str, engine: Engine, chronicle: Chronicle, names: Mapping[int, str]) -> str:
    snapshot = engine.snapshot(0)
    chronicle.revise(snapshot.alerts)
    times, alerts = chronicle.times(), chronicle.alerts()
    stories = _stories(chronicle, alerts)
    period = f"{_minute(times[0])} to {_minute(times[-1])} UTC" if len(times) else "No posts"
    scales, leads = snapshot.scales, [a.lead for a in alerts if a.kind == "major" and a.lead is not None]
    shown = f"The {_STORIES} largest of {len(stories):,}." if len(stories) > _STORIES else "Largest first."
    cards = "".join(_card(story, chronicle, names) for story in stories[:_STORIES])
    latest = f" The latest {_LISTED_ALERTS:,} are listed." if len(alerts) > _LISTED_ALERTS else ""
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="referrer" content="no-referrer">
<title>tdt report: {_text(source)}</title><style>{files(__package__).joinpath("report.css").read_text("utf-8")}</style>
</head><body><h1>{_text(source)}</h1>
<p class="dim">{period}. At the end, major meant {scales.major_posts:,} posts within
{format_duration(scales.major_span)}.</p>
{_tiles(snapshot, len(stories))}
<h2>Volume</h2><p class="dim"><span class="emerging">▲</span> emerging alert
<span class="major">●</span> became major</p>
{volume_chart(times, chronicle.stride, alerts, 1000, 200)}
<h2>Major stories</h2><p class="dim">{shown if stories else "No topic became major."}</p>
<div class="cards">{cards}</div>
<h2>Lead times</h2><p class="dim">How long before becoming major each story was alerted.</p>{lead_chart(leads)}
<h2>Themes</h2><p class="dim">As they stood at the end, with their share at each recent update.</p>
{_table(("Share", "Over time", "Words", ""), map(_theme, snapshot.themes))}
<h2>Alerts</h2><p class="dim">Oldest first.{latest}</p>
{_table(_ALERT_HEADINGS, (_alert(alert, names) for alert in alerts[-_LISTED_ALERTS:]))}
</body></html>
"""


def _stories(chronicle: Chronicle, alerts: Sequence[Alert]) -> list[_Story]:
    """Largest first. Topics that merged count once."""
    by_topic: defaultdict[int, list[Alert]] = defaultdict(list)
    for alert in alerts:
        by_topic[alert.topic].append(alert)
    order = np.argsort(chronicle.topics(), kind="stable")
    topics, times = chronicle.topics()[order], chronicle.times()[order]
    stories = [
        _Story(major, own, times[slice(*np.searchsorted(topics, [topic, topic + 1]))])
        for topic, own in by_topic.items()
        if (major := next((alert for alert in own if alert.kind == "major"), None))
    ]
    return sorted(stories, key=lambda story: -len(story.times))


def _tiles(snapshot: Snapshot, majors: int) -> str:
    score = snapshot.score
    tiles = {
        "posts": f"{snapshot.posts:,}",
        "major stories": f"{majors:,}",
        "foretold": f"{score.hits:,}",
        "false alarms": f"{score.false_alarms:,}",
        "missed": f"{score.misses:,}",
        "median lead": "–" if score.median_lead is None else format_duration(score.median_lead),
    }
    return f'<div class="tiles">{"".join(f"<div><b>{value}</b>{name}</div>" for name, value in tiles.items())}</div>'


def _card(story: _Story, chronicle: Chronicle, names: Mapping[int, str]) -> str:
    major, stride = story.major, chronicle.stride
    warning = "no warning" if major.lead is None else f"alerted {format_duration(major.lead)} ahead"
    size = f"{'about ' * (stride > 1)}{len(story.times) * stride:,} posts"
    start_of_tail = story.times[int(len(story.times) * _CHARTED_SHARE) :][:1].max(initial=major.time.timestamp())
    alerts = [alert for alert in story.alerts if alert.time.timestamp() <= start_of_tail]
    return (
        f'<section><h3 dir="auto">{_title(major, names)}</h3>'
        f'<p class="dim">{size} · major at {_minute(major.time.timestamp())} · {warning}</p>'
        f"{volume_chart(story.times[story.times <= start_of_tail], stride, alerts, 460, 130)}"
        f"{_quote(chronicle.headlines.get(major.number))}</section>"
    )


def _quote(post: Post | None) -> str:
    if not post:
        return ""
    byline = _text(f"@{post.author}" if post.author else "the post")
    if link := link_to(post):
        byline = f'<a href="{escape(link)}">{byline}</a>'
    credit = f'<bdi class="dim">{byline}</bdi>' if link or post.author else ""
    return f'<blockquote><p dir="auto">{_text(post.text)}</p>{credit}</blockquote>'


def _theme(theme: Theme) -> Sequence[str]:
    flag = '<span class="hit">new</span>' * (theme.state == "new")
    return f"{theme.share:.0%}", share_chart(theme.history), _text(", ".join(dict(theme.words))), flag


def _alert(alert: Alert, names: Mapping[int, str]) -> Sequence[str]:
    reasons = f'<div class="dim">{_text("; ".join(alert.reasons))}</div>' * bool(alert.reasons)
    return (
        _minute(alert.time.timestamp()),
        f'<span class="{alert.kind}">{alert.kind}</span>' + f" ({alert.level})" * (alert.level != "desk"),
        f"{alert.probability:.0%}" * (alert.kind == "emerging"),
        f"{alert.signals.size:,}",
        f'<span class="{alert.outcome}">{alert.outcome}</span>' if alert.outcome else "",
        "" if alert.lead is None else format_duration(alert.lead),
        f"<bdi>{_title(alert, names)}</bdi>{reasons}",
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>\n" for row in rows)
    return f"<table><tr><th>{'</th><th>'.join(headings)}</th></tr>\n{body}</table>" if body else "<p>None.</p>"


def _title(alert: Alert, names: Mapping[int, str]) -> str:
    return _text(names.get(alert.topic) or ", ".join(alert.words))


def _text(text: str) -> str:
    return escape(safe_text(text))


def _minute(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M}".replace(" ", "&nbsp;").replace("-", "&#8209;")
