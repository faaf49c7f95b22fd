"""Decide what of a source's events enters the log. How they are split into batches makes no difference."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeGuard

from msgspec.structs import replace

from tdt_tui.config import ProfileSettings
from tdt_tui.events import Event, Gap, Removal, Takedown, Tick
from tdt_tui.learning.relevance import RelevanceFilter
from tdt_tui.posts import Deletion, Post
from tdt_tui.store.log import Log

_EARLY_DELETIONS = 20_000


class Admission:
    """Drops repeats and what the profile filters out, gives a bare repost its text, and deletes reposts too."""

    def __init__(self, log: Log, keeps_bare_reposts: bool, profile: ProfileSettings) -> None:
        self._log, self._keeps_bare_reposts = log, keeps_bare_reposts and not profile.filter
        self._relevance = RelevanceFilter(profile) if profile.filter else None
        self._early: dict[str, None] = {}  # Deletions of posts that have not come, and may yet.

    def admit(self, events: Sequence[Event]) -> Iterator[Post | Tick | Gap | Removal | Takedown]:
        """Whatever was admitted before must be in the log by now."""
        if self._relevance:
            kept = set(map(id, self._relevance.keep(list(filter(_has_own_words, events)))))
            events = [event for event in events if id(event) in kept or not _has_own_words(event)]
        posts = [event for event in events if isinstance(event, Post)]
        doomed = [event.post_id for event in events if isinstance(event, Deletion)]
        is_deleted = self._log.known([post.id for post in posts] + doomed)
        texts = self._log.texts(list({post.retweet_of for post in posts if not post.text}))
        reposts = self._log.reposts(list(set(doomed)))
        for event in events:
            if isinstance(event, Post):
                if event.id in is_deleted or event.id in self._early:
                    continue
                if event.retweet_of:
                    if not event.text and event.retweet_of in texts:
                        event = replace(event, text=texts[event.retweet_of])
                    elif not (event.text or self._keeps_bare_reposts):
                        continue
                    reposts.setdefault(event.retweet_of, []).append(event.id)
                is_deleted[event.id], texts[event.id] = False, event.text
                yield event
            elif not isinstance(event, Deletion):
                yield event
            elif not is_deleted.get(event.post_id):
                gone = [repost for repost in reposts.pop(event.post_id, ()) if not is_deleted.get(repost)]
                if event.post_id in is_deleted:
                    gone.insert(0, event.post_id)
                else:
                    self._expect(event.post_id)
                for post_id in gone:
                    is_deleted[post_id] = True
                    texts.pop(post_id, None)
                if gone:
                    yield Removal(tuple(gone))

    def _expect(self, post_id: str) -> None:
        self._early[post_id] = None
        if len(self._early) > 2 * _EARLY_DELETIONS:
            self._early = dict.fromkeys(islice(self._early, _EARLY_DELETIONS, None))


def _has_own_words(event: Event) -> TypeGuard[Post]:
    """A bare repost is judged by whether the store has its original."""
    return isinstance(event, Post) and bool(event.text or not event.retweet_of)
