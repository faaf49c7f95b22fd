"""What each page of the dashboard exports."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from tdt_tui.driver.frames import AlertRow, Frame, ShiftRow, TopicRow, Wish
from tdt_tui.driver.workspace import Workspace
from tdt_tui.engine.queries.query import parse_query
from tdt_tui.learning.theme_fits import ThemeFit
from tdt_tui.outputs.exports import Document, Record
from tdt_tui.outputs.links import link_to
from tdt_tui.posts import Post

_LEADING_TOPICS = 50
_SHIFT_FIELDS = ("time", "kind", "level", "topic", "words", "reasons")
_POST_FIELDS = ("created_at", "author", "followers", "text", "id", "lang", "retweet_of", "reply_to", "quote_of")


def of_topics(frame: Frame, rows: Sequence[TopicRow]) -> Document:
    facts: Record = {"time": frame.snapshot.time, "filter": frame.wish.filter}
    return Document("Topics", facts, {"topics": list(map(_topic, rows)), "alerts": list(map(_alert, frame.alerts))})


def of_topic(workspace: Workspace, topic: int, anchor: str, title: str) -> Document:
    frame = workspace.frame(Wish(topic=topic, anchor=anchor, depth="full"))
    if not frame.has_begun:
        frame = workspace.frame(Wish(_LEADING_TOPICS))
        return of_topics(frame, frame.rows)._replace(title="Topics before that one began")
    dossier, archive = frame.dossier, workspace.archive
    facts: Record = {"time": frame.snapshot.time, "topic": frame.selected, "state": "ended"}
    facts |= _topic(frame.selected_row) if frame.selected_row else {}
    tables = {
        "posts": _posts(archive.shown(archive.places(frame.selected))),
        "alerts": [_alert(row) for row in frame.alerts if row.alert.topic == frame.selected],
    }
    if dossier:
        tables["leading_authors"] = list(map(asdict, dossier.authors))
        tables["links"] = [{"link": link, "posts": count} for link, count in dossier.links]
    if dossier and dossier.detail:
        facts |= {"verdict": dossier.detail.verdict, "reasons": "; ".join(dossier.detail.reasons)}
        tables["weighted_words"] = [{"word": word, "weight": weight} for word, weight in dossier.detail.weights]
        tables["strands"] = [
            {"time": strand.time, "words": ", ".join(strand.words), "posts": strand.posts, "post_id": strand.post_id}
            for strand in dossier.detail.strands
        ]
        tables["posts"] = tables["posts"] or _posts(dossier.detail.latest_posts)
    return Document(title, facts, tables)


def of_alerts(frame: Frame) -> Document:
    facts = {"time": frame.snapshot.time, "filter": frame.wish.filter, **asdict(frame.snapshot.score)}
    return Document("Alerts", facts, {"alerts": list(map(_alert, frame.alerts))})


def of_shift(frame: Frame) -> Document:
    rows, has_accounts = frame.shift, bool(frame.snapshot.profile.accounts)
    facts: Record = {
        "since": frame.since,
        "until": frame.snapshot.time,
        "opened": sum(row.is_opened for row in rows),
        "turned": sum(row.turns > 0 for row in rows),
        "unanswered": sum(row.is_unanswered for row in rows) if has_accounts else None,
    }
    alerts = sorted((row for story in rows for row in story.alerts), key=lambda row: row.alert.number)
    recent: list[Record] = [
        {key: value for key, value in _alert(row).items() if key in _SHIFT_FIELDS}
        for row in alerts
        if frame.since and row.alert.time >= frame.since
    ]
    return Document("Hand-over", facts, {"stories": [_story(row, has_accounts) for row in rows], "alerts": recent})


def of_themes(frame: Frame, fits: Sequence[ThemeFit]) -> Document:
    themes: list[Record] = [
        {"theme": theme.id, "state": theme.state, "share": theme.share, "drift": theme.drift}
        | {"words": ", ".join(dict(theme.words)), "gained": ", ".join(theme.gained), "lost": ", ".join(theme.lost)}
        for theme in frame.snapshot.themes
    ]
    classic: list[Record] = [
        {"model": fit.model, "share": theme.share, "npmi": theme.npmi, "words": ", ".join(dict(theme.words))}
        for fit in fits
        for theme in fit.themes
    ]
    return Document("Themes", {"time": frame.snapshot.time}, {"themes": themes, "classic_models": classic})


def of_posts(workspace: Workspace, frame: Frame) -> Document:
    found = workspace.archive.shown(workspace.framer.places_matching(parse_query(frame.wish.search)))
    replies = [post for _, post in frame.thread]
    facts: Record = {"time": frame.snapshot.time, "search": frame.wish.search}
    return Document("Posts", facts, {"posts": _posts(found or replies)})


def of_profile(frame: Frame) -> Document:
    profile = frame.snapshot.profile
    lists = {"keyword": profile.dynamic_keywords, "leading word": profile.leading_words, "key user": profile.key_users}
    learnt: list[Record] = [
        {"kind": kind, "name": name, "score": score} for kind, entries in lists.items() for name, score in entries
    ]
    facts: Record = {"keywords": ", ".join(profile.keywords), "accounts": ", ".join(profile.accounts)}
    return Document("Profile", {"time": frame.snapshot.time, **facts}, {"learnt": learnt})


def _story(row: ShiftRow, has_accounts: bool) -> Record:
    return {
        "level": row.level,
        "story": row.main.title,
        "topic": row.main.alert.topic,
        "first_alert": row.alerts[0].alert.time,
        "news": ", ".join(filter(None, [row.news, "unanswered" * row.is_unanswered, row.alerts[-1].alert.label])),
        "our_latest_at": row.answer.created_at if row.answer else None,
        "our_latest": row.answer.text if row.answer else "none seen" * has_accounts,
        "note": row.note,
    }


def _topic(row: TopicRow) -> Record:
    topic, account = row.topic, row.largest_account
    return {
        "topic": topic.id,
        "name": row.name,
        "words": ", ".join(topic.words),
        "state": row.state,
        "label": topic.label,
        "probability": topic.probability,
        "negative": row.negative,
        **asdict(topic.signals),
        "largest_account": account.author if account else None,
        "its_followers": account.followers if account else None,
        "first_seen": topic.first_seen,
        "last_seen": topic.last_seen,
        "headline": topic.headline.text if topic.headline else None,
        "our_latest": row.answer.text if row.answer else None,
        "note": row.note,
    }


def _alert(row: AlertRow) -> Record:
    alert = row.alert
    return {
        "time": alert.time,
        "kind": alert.kind,
        "level": alert.level,
        "topic": alert.topic,
        "words": row.title,
        "probability": alert.probability,
        "size": alert.signals.size,
        "reasons": "; ".join(alert.reasons),
        "outcome": alert.outcome,
        "lead_seconds": alert.lead,
        "verdict": row.verdict,
    }


def _posts(posts: Iterable[Post]) -> list[Record]:
    return [{**{field: getattr(post, field) for field in _POST_FIELDS}, "link": link_to(post)} for post in posts]
