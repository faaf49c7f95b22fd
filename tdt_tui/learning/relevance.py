"""Keep, of a broad stream, the posts that concern the profile."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

lazy from sklearn.feature_extraction.text import TfidfVectorizer
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.svm import LinearSVC

from tdt_tui.config import Config, ProfileSettings
from tdt_tui.engine.alerts.matching import is_from, whole_words
from tdt_tui.engine.engine import Engine
from tdt_tui.errors import ConfigError, InputError
from tdt_tui.posts import Batch, Post
from tdt_tui.sources.recording import Recording

_POSTS_BETWEEN_LESSONS = 100
_LEAST_AUTHORITY = 0.01  # In a short stream everyone is a key user; this takes those whom others have taken up.


class RelevanceFilter:
    """Causal, and the same however the posts are split into calls. It stands before the engine, so that windows and
    thresholds follow the pace of what is kept.
    """

    def __init__(self, profile: ProfileSettings) -> None:
        if not (profile.keywords or profile.accounts or profile.ambiguous):
            raise ConfigError("profile.filter needs profile.keywords or profile.accounts")
        if profile.ambiguous and not (profile.relevant and profile.irrelevant):
            raise ConfigError("profile.ambiguous needs example posts in both profile.relevant and profile.irrelevant")
        self._accounts = {name.strip().removeprefix("@").casefold() for name in profile.accounts}
        doubtful = {word.strip().casefold() for word in profile.ambiguous}
        plain = [word for word in profile.keywords if word.strip().casefold() not in doubtful]
        tags = [f"#{''.join(word.split())}" for word in plain if len(word.split()) > 1]
        self._sure = whole_words((*plain, *tags, *(f"@{name}" for name in self._accounts)))
        self._doubtful = whole_words(profile.ambiguous)
        self._classify = _fit_classifier(profile) if profile.relevant and profile.irrelevant else None
        # Key users are learnt from the posts that name the organisation, or their own would draw in ever more.
        self._learner = Engine(Config(profile=profile))
        self._lesson: list[Post] = []
        self._key_users: set[str] = set()

    def keep(self, posts: Sequence[Post]) -> list[Post]:
        texts = [post.text.casefold() for post in posts]
        doubtful = [text for text in texts if self._doubtful.search(text)]
        approved = dict(zip(doubtful, self._classify(doubtful), strict=True)) if self._classify and doubtful else {}
        kept = []
        for post, text in zip(posts, texts, strict=True):
            if self._sure.search(text) or approved.get(text) or is_from(post, self._accounts):
                kept.append(post)
                self._learn_from(post)
            elif post.author.casefold() in self._key_users and (not self._classify or self._classify([text])[0]):
                kept.append(post)
        return kept

    def _learn_from(self, post: Post) -> None:
        self._lesson.append(post)
        if len(self._lesson) == _POSTS_BETWEEN_LESSONS:
            self._learner.feed(self._lesson)
            self._lesson = []
            users = self._learner.learnt_profile().key_users
            self._key_users = {name.casefold() for name, authority in users if authority >= _LEAST_AUTHORITY}


class FilteredRecording(Recording):
    """A recording's relevant posts."""

    def __init__(self, profile: ProfileSettings, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._profile, self._read, self._kept = profile, 0, 0
        self._unused = [RelevanceFilter(profile)]  # Made now, so that a mistake in the profile is told at once.

    def problems(self) -> list[str]:
        return [*super().problems(), f"the profile's filter kept {self._kept:,} of {self._read:,} posts"]

    def __iter__(self) -> Iterator[Batch]:
        relevance = self._unused.pop() if self._unused else RelevanceFilter(self._profile)
        self._read = self._kept = 0
        for batch in super().__iter__():
            posts = relevance.keep(batch.posts)
            self._read, self._kept = self._read + len(batch.posts), self._kept + len(posts)
            if posts or (self._kept and (batch.deletions or batch.progress)):
                yield batch._replace(posts=posts)
        if not self._kept:
            raise InputError(f"{self.name}: none of its {self._read:,} posts concerns the profile")


def _fit_classifier(profile: ProfileSettings) -> Callable[[Sequence[str]], Sequence[bool]]:
    """A linear SVM on pieces of words, which learns more from a handful of examples than one on whole words."""
    texts = [text.casefold() for text in (*profile.relevant, *profile.irrelevant)]
    if not all(re.search(r"\w", text) for text in texts):
        raise ConfigError("every example in profile.relevant and profile.irrelevant must hold some words")
    pieces = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    classifier = make_pipeline(pieces, LinearSVC(class_weight="balanced", random_state=0))
    classifier.fit(texts, [True] * len(profile.relevant) + [False] * len(profile.irrelevant))
    return classifier.predict  # type: ignore[no-any-return]
