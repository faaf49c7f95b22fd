"""An alert as it is sent: JSON for programs, and a message in which no post's words can do anything."""

import hashlib
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from tdt_tui.outputs.links import link_to
from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.posts import Post

if TYPE_CHECKING:
    from tdt_tui.engine.snapshot import Alert

_LISTED = 10
# What any chat service reads as a mention, markup, an emoji's name or a link.
_ACTIVE = re.compile(r"""[!"#$&()*/<=>@\[\\\]^_`{|}~]|[.:](?=[^\s\d])|:(?=\d+:)|^[-+]""")
_FULL_WIDTH = 0xFEE0


class Notice(NamedTuple):
    id: str
    json: str


class Message(NamedTuple):
    title: str
    body: str


def notice_of(alert: "Alert", source: str) -> Notice:
    """The id depends on the alert alone, so it is the same however often the alert is raised or sent."""
    essence = msgspec.json.encode([alert.time, alert.kind, alert.topic, alert.number, alert.post_ids])
    alert_id = hashlib.blake2b(essence, digest_size=8).hexdigest()
    fields = {"id": alert_id, "source": source, **msgspec.to_builtins(alert), "link": _link(alert)}
    return Notice(alert_id, msgspec.json.encode(fields).decode())


def message_of(notices: Sequence[str]) -> Message:
    alerts = [msgspec.json.decode(notice) for notice in notices]
    if len(alerts) == 1:
        return Message(f"tdt {_heading(alerts[0])}", _details(alerts[0]))
    parts = [f"{_heading(alert)}\n{_details(alert)}" for alert in alerts[:_LISTED]]
    more = [f"and {len(alerts) - _LISTED:,} more"] * (len(alerts) > _LISTED)
    return Message(f"tdt: {len(alerts):,} alerts", "\n\n".join(parts + more))


def defused(text: str) -> str:
    """Swap each character that a service would act on for its full-width twin."""
    return _ACTIVE.sub(lambda active: chr(ord(active[0][0]) + _FULL_WIDTH), safe_text(text))


def _heading(alert: dict[str, Any]) -> str:
    return f"{alert['kind']}: {defused(', '.join(alert['words']))}"


def _details(alert: dict[str, Any]) -> str:
    signals = alert["signals"]
    chance = f", {alert['probability']:.0%} likely to become major" if alert["kind"] == "emerging" else ""
    lines = [
        f"{signals['size']:,} posts by {signals['authors']:,} authors{chance}" if signals["size"] else "",
        *map(defused, alert.get("reasons", ())),
        alert["link"],
        f"{alert['time'][:16].replace('T', ' ')} UTC, {defused(alert['source'])}, alert {alert['id']}",
    ]
    return "\n".join(filter(None, lines))


def _link(alert: "Alert") -> str | None:
    """To the latest post that has a page of its own."""
    return next(filter(None, (link_to(Post(alert.time, "", post_id)) for post_id in reversed(alert.post_ids))), None)
