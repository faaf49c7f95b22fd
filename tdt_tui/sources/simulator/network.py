"""The simulated social network: its accounts, its clock and its posts."""

import re
from datetime import datetime, timedelta
from itertools import count
from math import log
from random import Random
from typing import NamedTuple

from tdt_tui.posts import Post
from tdt_tui.sources.simulator.grammar import Rules, expand, load


class Account(NamedTuple):
    handle: str
    followers: int


PRESS_OFFICE = Account("OstrelTransit", 184_000)
HELP_DESK = Account("OstrelHelp", 31_500)
NEWSROOMS = (
    Account("OstrelvaleNews", 412_000),
    Account("BrindleBugle", 96_000),
    Account("QuarnhavenFM", 58_000),
    Account("TessockGazette", 23_000),
)
ORGANISATION = "Ostrel Transit"
KEYWORDS = ("ostrel",)
ACCOUNTS = (PRESS_OFFICE.handle, HELP_DESK.handle)

# Activity at each hour from midnight to midnight, in tenths of the mean.
_RHYTHM = (5, 3, 2, 2, 2, 4, 8, 14, 16, 14, 12, 11, 12, 12, 11, 12, 14, 17, 16, 13, 12, 11, 10, 7)
_NEWCOMER_SHARE = 0.1
_TYPO_SHARE = 0.1
_LOWER_CASE_SHARE = 0.08
_SPACE_BETWEEN_A_AND_VOWEL = re.compile(r" (?<=\b[Aa] )(?=[aeio]|um|un[^i])")


class Network:
    def __init__(self, seed: int, start: datetime, population: int) -> None:
        self.chance = Random(str(seed)).random  # As text, since an integer seed loses its sign.
        self.rules = load("words")["words"] | load("posts")["posts"]
        self.hour = 0.0  # Since the start.
        self._start = start
        self._population = population
        self._accounts: dict[int, Account] = {}
        self._sign_ups = count(2)
        # Streams from different seeds can be read together without their ids clashing.
        self._ids = count(10**18 + int(self.chance() * 10**18))

    def gap(self, per_hour: float) -> float:
        """Hours to the next of some random events, which come faster by day than by night."""
        work = -log(1 - self.chance()) * 10 / per_hour
        begin = clock = self._start.hour + self.hour
        while True:
            activity = _RHYTHM[int(clock) % 24]
            rest_of_hour = int(clock) + 1 - clock
            if work < activity * rest_of_hour:
                return clock - begin + work / activity
            work -= activity * rest_of_hour
            clock = int(clock) + 1

    def someone(self) -> Account:
        """A member of the public. A few post often, and newcomers keep taking the place of the rest."""
        seat = int(self._population * self.chance() ** 2)
        if seat not in self._accounts or self.chance() < _NEWCOMER_SHARE:
            odds = self.chance()
            followers = int(240 * (odds / (1.0001 - odds)) ** 0.95)  # Log-logistic: median 240, one in 570 over 100k.
            self._accounts[seat] = Account(self.write("handle", self.rules) + str(next(self._sign_ups)), followers)
        return self._accounts[seat]

    def write(self, rule: str, rules: Rules) -> str:
        return _SPACE_BETWEEN_A_AND_VOWEL.sub("n ", expand(rules[rule], rules, self.chance))

    def type_hastily(self, rule: str, rules: Rules) -> str:
        """Like `write`, with the slips of someone on a phone."""
        text = self.write(rule, rules)
        slip = self.chance()
        if slip < _TYPO_SHARE:
            words = text.split(" ")
            index = int(self.chance() * len(words))
            word = words[index]
            if len(word) > 4 and word.isalpha():
                cut = 2 + int(self.chance() * (len(word) - 3))
                words[index] = word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :]
            return " ".join(words)
        return text.lower() if slip > 1 - _LOWER_CASE_SHARE else text

    def publish(self, author: Account, text: str, label: str | None, retweet_of: str = "", reply_to: str = "") -> Post:
        return Post(
            self._start + timedelta(0, int(self.hour * 3600)),
            text,
            str(next(self._ids)),
            author.handle,
            author.followers,
            "en",
            retweet_of,
            reply_to,
            label=label,
        )
