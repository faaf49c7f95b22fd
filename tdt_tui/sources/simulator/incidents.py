"""Scripted incidents, one for each thing that triage tells apart. Their times are hours from the stream's start."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from operator import attrgetter

from tdt_tui.posts import Post
from tdt_tui.sources.simulator.conversations import retweet_text
from tdt_tui.sources.simulator.grammar import load
from tdt_tui.sources.simulator.network import PRESS_OFFICE, Account, Network

RULE = {"name": "risk", "words": ["illegal*", "prosecut*", "fraud*"], "followers": 20_000, "outside": True}
CAMPAIGN, TAGGING, FIRST_SIGN, OUTCRY, CLAIM, CELEBRITY, ANSWER = 3, 9, 14, 22, 25.5, 29, 34

_POPULATION = 5000
_MOST_FOLLOWERS = 5000  # Of the public, so that the large accounts are the scripted ones.


class Incidents:
    def __init__(self, seed: int, start: datetime) -> None:
        self._network = Network(seed + 10**9, start, _POPULATION)

    def posts(self) -> list[Post]:
        """Oldest first."""
        scripts = self._campaign(), self._tagging(), self._scandal(), self._grumble()
        return sorted(chain(*scripts), key=attrgetter("created_at"))

    def _campaign(self) -> Iterator[Post]:
        """The organisation's own post does not name it, so a keyword stream holds only the retweets."""
        yield from self._retweets(self._write("campaign", "launch", CAMPAIGN, PRESS_OFFICE), CAMPAIGN, 4, 140)

    def _tagging(self) -> Iterator[Post]:
        yield (appeal := self._write("tagging", "appeal", TAGGING))
        yield from self._retweets(appeal, TAGGING, 3, 130)

    def _scandal(self) -> Iterator[Post]:
        yield (first_sign := self._write("scandal", "first_sign", FIRST_SIGN, Account("CreekKeeper", 24_000)))
        yield from self._retweets(first_sign, OUTCRY, 8, 110)
        yield from (self._write("scandal", "outcry", hour) for hour in self._hours(OUTCRY, 14, 170))
        yield (claim := self._write("scandal", "claim", CLAIM, Account("depot_insider", 3100)))
        yield from self._retweets(claim, CLAIM, 1, 45)
        yield self._write("scandal", "celebrity", CELEBRITY, Account("MaraQuillSings", 2_300_000))
        yield self._write("scandal", "answer", ANSWER, PRESS_OFFICE)

    def _grumble(self) -> Iterator[Post]:
        for step in range(80):
            yield self._write("grumble", "remark", 1.8 * (step + self._network.chance()))

    def _hours(self, start: float, length: float, count: int) -> list[float]:
        """Thickest at the start."""
        return [start + 0.01 + length * ((step + self._network.chance()) / count) ** 1.5 for step in range(count)]

    def _write(self, script: str, rule: str, hour: float, author: Account | None = None) -> Post:
        network = self._network
        network.hour = hour
        return network.publish(author or self._someone(), network.write(rule, load("incidents")[script]), script)

    def _retweets(self, original: Post, start: float, length: float, count: int) -> Iterator[Post]:
        for hour in self._hours(start, length, count):
            self._network.hour = hour
            yield self._network.publish(self._someone(), retweet_text(original), original.label, original.id)

    def _someone(self) -> Account:
        account = self._network.someone()
        return account._replace(followers=min(account.followers, _MOST_FOLLOWERS))
