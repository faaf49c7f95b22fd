"""How often a watch rule would have fired."""

from tdt_tui.config import WatchRule
from tdt_tui.durations import DAY, format_duration
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.queries.archive import Archive
from tdt_tui.engine.triage.rules import Firing, fire, matches, plain_names


def preview(rule: WatchRule, engine: Engine, archive: Archive) -> str:
    """Over the archive, under today's scales and topics, and with nothing muted."""
    posts, scales = archive.posts, engine.snapshot(0).scales
    found = matches(rule, posts, plain_names(engine.config.profile.accounts))
    firings: list[Firing] = []
    tried = (Firing("", int(archive.topics[place]), posts[place].created_at.timestamp()) for place in found)
    fired = sum(fire(firings, firing, scales.window, scales.major_span, int) for firing in tried)
    length = max(engine.lookup.now - posts[0].created_at.timestamp(), 1) if posts else 1
    unit, name = (7 * DAY, "week") if length >= 7 * DAY else (DAY, "day")
    rate = f", {fired * unit / length:,.1f} a {name}" * (length >= DAY)
    return f"would have fired {fired:,}× in {format_duration(length)}{rate} (posts matched: {len(found):,})"
