"""Who posts what, and when: chatter, stories and spam."""

from abc import ABC, abstractmethod
from collections import deque

from tdt_tui.posts import Post
from tdt_tui.sources.simulator.grammar import Rules
from tdt_tui.sources.simulator.network import HELP_DESK, NEWSROOMS, PRESS_OFFICE, Account, Network

RETWEET_LENGTH = 140
TIMELINE_LENGTH = 80


def influence(followers: int) -> int:
    """How many ordinary posts one from this account is worth."""
    return 1 + min(int(followers**0.5 / 30), 20)


def retweet_text(original: Post) -> str:
    text = f"RT @{original.author}: {original.text}"
    return text if len(text) <= RETWEET_LENGTH else text[: RETWEET_LENGTH - 1] + "…"


class Conversation(ABC):
    """A run of posts that share a label and may retweet or answer one another."""

    def __init__(self, network: Network, rules: Rules, label: str | None, per_hour: float, size: float) -> None:
        self.network = network
        self.rules = rules
        self.label = label
        self.per_hour = per_hour
        self.size = size
        self.posted = 0
        # What people see. A post stands here once for each unit of influence, and again for each retweet.
        self._timeline: deque[Post] = deque(maxlen=TIMELINE_LENGTH)

    @abstractmethod
    def next_post(self) -> Post: ...

    def pace(self) -> float:
        """Posts an hour just now, before the daily rhythm."""
        return self.per_hour

    def _original(self, author: Account, text: str) -> Post:
        post = self.network.publish(author, text, self.label)
        self._timeline.extend([post] * influence(author.followers))
        return post

    def _seen(self) -> Post:
        return self._timeline[int(self.network.chance() * len(self._timeline))]

    def _retweet(self) -> Post:
        original, author = self._seen(), self.network.someone()
        self._timeline.extend([original] * influence(author.followers))
        return self.network.publish(author, retweet_text(original), self.label, retweet_of=original.id)

    def _reply(self, author: Account, text: str) -> Post:
        parent = self._seen()
        return self.network.publish(author, f"@{parent.author} {text}", self.label, reply_to=parent.id)


class Chatter(Conversation):
    """Everyday remarks that add up to no story."""

    def next_post(self) -> Post:
        network, rules = self.network, self.rules
        roll = network.chance()
        if roll < 0.72 or not self._timeline:
            return self._original(network.someone(), network.type_hastily("chatter", rules))
        if roll < 0.87:
            return self._retweet()
        if roll < 0.98:
            return self._reply(network.someone(), network.type_hastily("chatter_reply", rules))
        if roll < 0.993:
            return self._reply(HELP_DESK, network.write("help_reply", rules))
        return self._original(PRESS_OFFICE, network.write("notice", rules))


class Story(Conversation):
    """Each post draws more, an influential one most of all, until those who care have had their say."""

    NEWSWORTHY_POSTS = 25

    _excitement = 0.0

    def pace(self) -> float:
        unreached = 1 - self.posted / self.size
        witnesses = 1.5 + self.size / 300  # They post unprompted, and get the story going.
        return self.per_hour * (witnesses + (self.posted * unreached + self._excitement) * unreached)

    def next_post(self) -> Post:
        post = self._compose()
        self._excitement = 0.9 * self._excitement + influence(post.followers) - 1
        return post

    def _compose(self) -> Post:
        network, rules = self.network, self.rules
        roll = network.chance()
        retweet_share = 0.6 * self.posted / (self.posted + 12)
        if roll < retweet_share:
            return self._retweet()
        if self.posted and roll < retweet_share + 0.08:
            return self._reply(network.someone(), network.type_hastily("story_reply", rules))
        # Newsrooms and the press office come late, and say little more once they have spoken.
        if self.posted > self.NEWSWORTHY_POSTS and network.chance() < 5 / self.posted:
            if network.chance() < 0.35:
                return self._original(PRESS_OFFICE, network.write("statement", rules))
            newsroom = NEWSROOMS[int(network.chance() * len(NEWSROOMS))]
            return self._original(newsroom, network.write("news", rules))
        return self._original(network.someone(), network.type_hastily("story", rules))


class SpamBurst(Conversation):
    """One advert, pasted by many throwaway accounts."""

    def next_post(self) -> Post:
        network = self.network
        author = Account(network.write("throwaway_handle", self.rules), int(network.chance() * 12))
        return network.publish(author, network.write("pasted", self.rules), self.label)


class Flood(Conversation):
    """One account with a grudge and a free day."""

    def next_post(self) -> Post:
        network = self.network
        author = Account(network.write("ranter", self.rules), 37)
        return network.publish(author, network.write("rant", self.rules), self.label)
