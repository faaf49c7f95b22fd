"""An alert as it is sent: JSON for programs, and a message in which no post's words can do anything."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from tdt_tui.outputs.links import link_to
from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.posts import Post
lazy from tdt_tui.engine.snapshot import Alert

_LISTED, _NAMED = 10, 50  # In a shared message: in full, and by their headings.
_LONGEST_QUOTE = 400
# What any chat service reads as a mention, markup, an emoji's name or a link.
_ACTIVE = re.compile(r"""[!"#$&()*/<=>@\[\\\]^_`{|}~]|[.:](?=[^\s\d])|:(?=\d+:)|^[-+]""")
_FULL_WIDTH = 0xFEE0


class Notice(NamedTuple):
    id: str
    json: str


class Message(NamedTuple):
    title: str
    body: str


def notice_of(alert: Alert, source: str) -> Notice:
    """The id depends on the alert alone, so it is the same however often the alert is raised or sent."""
    essence = msgspec.json.encode([alert.time, alert.kind, alert.topic, alert.number, alert.post_ids])
    alert_id = hashlib.blake2b(essence, digest_size=8).hexdigest()
    fields = {"id": alert_id, "source": source, **msgspec.to_builtins(alert), "link": _link(alert)}
    return Notice(alert_id, msgspec.json.encode(fields).decode())


def with_headlines(notices: Sequence[str], texts_of: Callable[[Sequence[str]], Mapping[str, str]]) -> list[str]:
    """The text is fetched for sending, so it is never stored with an alert, and a deleted post is not quoted.

    X's terms limit passing its posts on, so those are only linked.
    """
    alerts = [msgspec.json.decode(notice) for notice in notices]
    quoted = [a for a in alerts if a["source"] != "x" and not (a["link"] or "").startswith("https://x.com/")]
    texts = texts_of([alert["headline_id"] for alert in quoted])
    for alert in quoted:
        alert["headline"] = texts.get(alert["headline_id"])
    return [msgspec.json.encode(alert).decode() for alert in alerts]


def message_of(notices: Sequence[str]) -> Message:
    alerts = [msgspec.json.decode(notice) for notice in notices]
    if len(alerts) == 1:
        return Message(f"tdt {_heading(alerts[0])}", _details(alerts[0]))
    parts = [f"{_heading(alert)}\n{_details(alert)}" for alert in alerts[:_LISTED]]
    named = "\n".join(map(_heading, alerts[_LISTED:_NAMED]))
    more = f"and {len(alerts) - _NAMED:,} more" * (len(alerts) > _NAMED)
    levels = {alert.get("level") for alert in alerts}
    title = "tdt PAGE" if "page" in levels else "tdt digest" if levels == {"digest"} else "tdt"
    return Message(f"{title}: {len(alerts):,} alerts", "\n\n".join(filter(None, [*parts, named, more])))


def defused(text: str) -> str:
    """Swap each character that a service would act on for its full-width twin."""
    return _ACTIVE.sub(lambda active: chr(ord(active[0][0]) + _FULL_WIDTH), safe_text(text))


def _heading(alert: dict[str, Any]) -> str:
    return f"{'PAGE ' * (alert.get('level') == 'page')}{alert['kind']}: {defused(', '.join(alert['words']))}"


def _details(alert: dict[str, Any]) -> str:
    signals = alert["signals"]
    chance = f", {alert['probability']:.0%} likely to become major" if alert["kind"] == "emerging" else ""
    headline = alert.get("headline") or ""
    lines = [
        f"“{defused(headline[:_LONGEST_QUOTE])}{'…' * (len(headline) > _LONGEST_QUOTE)}”" * bool(headline),
        f"{signals['size']:,} posts by {signals['authors']:,} authors{chance}" if signals["size"] else "",
        *map(defused, alert.get("reasons", ())),
        alert["link"],
        f"{alert['time'][:16].replace('T', ' ')} UTC, {defused(alert['source'])}, alert {alert['id']}",
    ]
    return "\n".join(filter(None, lines))


def _link(alert: Alert) -> str | None:
    """To the headline post, or else to the latest."""
    latest = next(filter(None, (link_to(Post(alert.time, "", post_id)) for post_id in reversed(alert.post_ids))), None)
    return link_to(Post(alert.time, "", alert.headline_id)) or latest
