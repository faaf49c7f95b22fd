"""Put names to the learnt keywords and key users."""

import re

import numpy as np

from tdt_tui.config import ProfileSettings
from tdt_tui.engine.compiled import Ints, Table
from tdt_tui.engine.hashing import NO_KEY
from tdt_tui.engine.kept import KeptPosts
from tdt_tui.engine.profile.table import STUDIED_POSTS, user_keys
from tdt_tui.engine.snapshot import LearntProfile
from tdt_tui.engine.state import State
from tdt_tui.engine.text.vocabulary import spelling

_HANDLE = re.compile(r"@(\w+)")


class ProfileNames:
    """Names are read from kept posts when they are wanted, so a deleted post takes its names with it."""

    def __init__(self, settings: ProfileSettings, state: State, kept: KeptPosts) -> None:
        self._settings, self._state, self._kept = settings, state, kept
        self._named: tuple[tuple[str, ...], dict[int, str]] = ((), {})

    def describe(self) -> LearntProfile:
        profile = self._state.profile
        return LearntProfile(
            keywords=self._settings.keywords,
            accounts=self._settings.accounts,
            dynamic_keywords=self._words(profile.dynamic_keywords),
            leading_words=self._words(profile.leading_words),
            key_users=self._users(profile.key_users),
        )

    def serials(self) -> Ints:
        """The posts that name key users now, or may when they are next learnt."""
        newest = int(self._state.clock[0]["posts"])
        return np.concatenate([np.arange(newest - STUDIED_POSTS, newest) + 1, self._state.profile.key_users["place"]])

    def _words(self, ranking: Table) -> tuple[tuple[str, float], ...]:
        vocabulary = self._state.vocabulary
        current = [(term, score) for key, score, term in ranking.tolist() if key == vocabulary.keys[term] != NO_KEY]
        return tuple((word, score) for term, score in current if (word := spelling(vocabulary, term)))

    def _users(self, ranking: Table) -> tuple[tuple[str, float], ...]:
        posts = self._kept.shown(ranking["place"].tolist())
        names = tuple(name for post in posts for name in (*_HANDLE.findall(post.text), post.author) if name)
        if names != self._named[0]:
            self._named = names, dict(zip(user_keys(names).tolist(), names, strict=True))
        by_key = self._named[1]
        return tuple((by_key[key], authority) for key, authority, _ in ranking.tolist() if key in by_key)
