"""Authority within a topic, of users, tweets and keywords, and the signals f4, f5 and f6 that rest on it.

user     a third each of its shares of the topic's posts, followers + 1, and retweets received + 1
tweet    log(1 + authority) summed over its author and its retweeters
keyword  the authority of the tweets that hold it
"""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.alerts.claims import fading
from tdt_tui.engine.compiled import Row, Table, prefetch, step
from tdt_tui.engine.hashing import NO_KEY, SEED, Key, extend
from tdt_tui.engine.postlog import place
from tdt_tui.engine.profile.table import (
    NOTED_POSTS,
    NOTED_TERMS,
    is_key_user,
    is_keyword,
    note_of,
    oldest_noted,
    tally_post,
)
from tdt_tui.engine.profile.tallies import (
    RANKED,
    TermTally,
    clear_keys,
    clear_ranking,
    find_key,
    new_term_tally,
    rank,
)
from tdt_tui.engine.signals import rate, window_weight
from tdt_tui.engine.state import State

WEIGHED_POSTS = 100  # A topic's latest.
TOP_USERS = 5
TOP_KEYWORDS = 10

# `credit` is the authority of all its tweets, and `claimed` the faded count of its posts that made claims on words.
AUTHORITY = np.dtype([(name, "f8") for name in ("f4", "f5", "f6", "link_share", "credit", "claimed")])
_USER = np.dtype([("key", "u8"), ("posts", "f4"), ("followers", "f4"), ("retweeted", "f4"), ("credit", "f4")])


class Balance(NamedTuple):
    """Where `weigh_authority` works and leaves its result."""

    result: Table
    top_users: Table
    top_keywords: Table
    users: Table
    tweets: Table
    posts: Table
    words: TermTally


def new_balance() -> Balance:
    return Balance(
        np.zeros(1, AUTHORITY),
        np.zeros(TOP_USERS, RANKED),
        np.zeros(TOP_KEYWORDS, RANKED),
        np.zeros(3 * WEIGHED_POSTS + 1, _USER),
        np.zeros(2 * WEIGHED_POSTS + 1, [("key", "u8"), ("window", "i8")]),
        np.zeros(WEIGHED_POSTS, [("serial", "i8"), ("user", "i8")]),
        new_term_tally(),
    )


@step
def weigh_authority(state: State, topic: Row, balance: Balance) -> Row:
    result, users = balance.result[0], balance.users[: 3 * min(topic.size, WEIGHED_POSTS) + 1]
    posts = balance.posts[: _gather(state, topic, users, balance.posts)]
    _weigh_users(users, len(posts), balance.top_users)
    result.link_share = result.credit = result.claimed = 0
    for post in posts:
        note = note_of(state.profile, post.serial)
        result.link_share += note.has_link / len(posts)
        result.credit += users[post.user].credit
        if note.is_claimed:
            result.claimed += fading(state.clock[0].now - state.log[place(post.serial)].time, state.clock[0])
    _weigh_keywords(state, posts, users, balance)
    result.f6 = _rate_of_tweet_authority(state, posts, users, balance.tweets[: 2 * len(posts) + 1])
    listed = shared = 0
    for user in balance.top_users:
        listed += user.key != NO_KEY
        shared += is_key_user(state.profile, user.key)
    result.f4 = shared / max(listed, 1)
    listed = shared = 0
    for word in balance.top_keywords:
        listed += word.key != NO_KEY
        shared += is_keyword(state.profile, word.key)
    result.f5 = shared / max(listed, 1)
    return result


@step
def _gather(state: State, topic: Row, users: Table, posts: Table) -> int:
    """List the topic's posts, newest first, and count for each user. One who is only retweeted is a user too."""
    clear_keys(users)
    serial, count = topic.last_post, 0
    while serial >= oldest_noted(state.clock[0].posts) and count < len(posts):
        prefetch(state.profile.notes, serial & (NOTED_POSTS - 1))
        posts[count].serial = serial
        serial, count = state.log[place(serial)].previous, count + 1
    for post in posts[:count]:
        serial = post.serial
        entry, note = state.log[place(serial)], note_of(state.profile, serial)
        prefetch(state.profile.terms, note.first_term & (NOTED_TERMS - 1))
        author = _seat(users, entry.author if entry.author != NO_KEY else extend(SEED, serial))
        users[author].posts += 1
        users[author].followers = max(users[author].followers, entry.followers)
        if note.source != NO_KEY:
            users[_seat(users, note.source)].retweeted += 1
        post.user = author
    return count


@step
def _seat(users: Table, key: Key) -> int:
    seat = find_key(users, key)
    user = users[seat]
    if user.key == NO_KEY:
        user.key, user.posts, user.followers, user.retweeted = key, 0, 0, 0
    return seat


@step
def _weigh_users(users: Table, posts: int, top: Table) -> None:
    followers = retweeted = 0.0
    for user in users:
        followers += (user.key != NO_KEY) * (user.followers + 1)
        retweeted += (user.key != NO_KEY) * (user.retweeted + 1)
    clear_ranking(top)
    for user in users:
        if user.key != NO_KEY:
            authority = (user.posts / posts + (user.followers + 1) / followers + (user.retweeted + 1) / retweeted) / 3
            user.credit = np.log1p(np.float32(authority))
            rank(top, user.key, authority, 0)


@step
def _weigh_keywords(state: State, posts: Table, users: Table, balance: Balance) -> None:
    touched = 0
    for post in posts:
        touched = tally_post(state.profile, post.serial, balance.words, touched, users[post.user].credit)
    clear_ranking(balance.top_keywords)
    for term in balance.words.touched[:touched]:
        rank(balance.top_keywords, NO_KEY, balance.words.sums[term], term)
        balance.words.sums[term] = 0
    for word in balance.top_keywords:
        word.key = state.vocabulary.keys[word.place] if word.score > 0 else NO_KEY


@step
def _rate_of_tweet_authority(state: State, posts: Table, users: Table, tweets: Table) -> float:
    """A window's A is the mean, over the tweets written or retweeted in it, of the authority that they earned in it."""
    clear_keys(tweets)
    open_mean = weighted_means = earned = 0.0
    active = 0
    for index in range(len(posts)):
        entry, key = state.log[place(posts[index].serial)], note_of(state.profile, posts[index].serial).tweet
        tweet = tweets[find_key(tweets, key)]
        active += tweet.key == NO_KEY or tweet.window != entry.window
        tweet.key, tweet.window = key, entry.window if entry.is_retweet else -1
        earned += users[posts[index].user].credit
        if index + 1 == len(posts) or state.log[place(posts[index + 1].serial)].window != entry.window:
            windows_ago = state.clock[0].window - entry.window
            weighted_means += earned / active * window_weight(windows_ago)
            open_mean += earned / active * (windows_ago == 0)
            earned, active = 0.0, 0
    return rate(open_mean, weighted_means)
