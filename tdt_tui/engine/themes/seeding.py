"""Find themes among the posts that the current ones explain badly, and tell which of them are news."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import TINY, Floats, Ints, Row, Table, kernel, prefetch, step
from tdt_tui.engine.text.vocabulary import TERMS
from tdt_tui.engine.themes.factorisation import Matrix, Themes, Work, accumulate, new_themes, rank, take_strongest

LEAST_POSTS = 5
_LEAST_LEAD_POSTS = 3
_POORLY_EXPLAINED = 0.3  # Of a post's squared length.
_LEAST_SUPPORT = 0.1  # A post's match with the rest of a group, not counting the best word that they share.
_LEAST_NEWS_SUPPORT = 0.045  # A surge is evidence in itself.
_MOST_FAILURES = 3
_LEADS = 128

_SURGE_RATIO = 3.0
_SURGE_EVIDENCE = 11.0  # A log-likelihood ratio, which chance reaches about once in a million tries.
_SURGE_FIRST = 1e4
_FADING = (0.5 ** (np.arange(256) / 24)).astype(np.float32)  # By updates gone by.
_ALL_POSTS = TERMS

# The posts that hold a term. `now` and `last` are of the update `seen` and the one before; `usual` is all the earlier.
USE = np.dtype([("seen", "i4"), ("now", "u2"), ("last", "u2"), ("poor", "i4"), ("usual", "f4")])
SEED = np.dtype([("posts", "i8"), ("is_news", "?")], align=True)


class Seeds(NamedTuple):
    themes: Themes
    facts: Table
    leads: Ints  # Words to grow a seed from, the most promising first.
    promise: Floats


def new_uses() -> Table:
    return np.zeros(TERMS + 1, USE)


def new_seeds(most: int) -> Seeds:
    return Seeds(new_themes(most), np.zeros(most, SEED), np.zeros(_LEADS, np.int32), np.zeros(_LEADS, np.float32))


@kernel
def find_seeds(
    uses: Table,
    update: int,
    posts: Matrix,
    explained: Floats,
    least_familiar: float,
    work: Work,
    seeds: Seeds,
    room: Ints,
) -> int:
    """Count the update's words and return the number of seeds. One that is not news needs `least_familiar` posts.

    `room` has three rows with a place for each post.
    """
    poor, is_member, sketches, poor_count, touched = room[0], room[1], room[2], 0, 0
    everything = uses[_ALL_POSTS]
    _bring_forward(everything, update)
    everything.now = last = len(posts.starts) - 1
    for post in range(last):
        for position in range(posts.starts[min(post + 3, last)], posts.starts[min(post + 4, last)]):
            prefetch(uses, posts.terms[position])
        squares, sketches[post] = 0.0, 0
        for position in range(posts.starts[post], posts.starts[post + 1]):
            sketches[post] |= _bit(posts.terms[position])
            squares += posts.weights[position] * posts.weights[position]
        is_poor = explained[post] < _POORLY_EXPLAINED * squares
        poor[poor_count] = post
        poor_count += is_poor
        for position in range(posts.starts[post], posts.starts[post + 1]):
            use = uses[posts.terms[position]]
            if use.seen != update:
                _bring_forward(use, update)
            use.now += 1
            use.poor += is_poor
            if is_poor and use.poor == _LEAST_LEAD_POSTS:
                work.touched[touched] = posts.terms[position]
                touched += 1

    leads = 0
    for position in range(touched):
        term = work.touched[position]
        promise = uses[term].poor * _standing(uses[term], everything)
        if promise >= min(_SURGE_FIRST, least_familiar / 2):
            leads = rank(seeds.leads, seeds.promise, leads, term, promise)

    found = failures = 0
    for lead in range(leads):
        if found == len(seeds.facts) or failures >= _MOST_FAILURES + 2 * found:
            break
        term, is_news = seeds.leads[lead], seeds.promise[lead] >= _SURGE_FIRST
        if uses[term].poor < (_LEAST_LEAD_POSTS if is_news else least_familiar / 2):
            continue
        for place in range(poor_count):
            is_member[place] = sketches[poor[place]] & _bit(term) and _holds(posts, poor[place], term)
        members, touched = _grow(posts, poor[:poor_count], is_member, is_news, work)
        take_strongest(work, touched, seeds.themes.terms[found], seeds.themes.weights[found])
        if members < (LEAST_POSTS if is_news else least_familiar):
            failures += 1
            continue
        seeds.facts[found].posts, seeds.facts[found].is_news = members, is_news
        found += 1
        left = 0
        for place in range(poor_count):
            post = poor[left] = poor[place]
            left += 1 - is_member[place]
            if is_member[place]:
                for position in range(posts.starts[post], posts.starts[post + 1]):
                    uses[posts.terms[position]].poor -= 1
        poor_count = left
    return found


@step
def _bring_forward(use: Row, update: int) -> None:
    gone = update - use.seen
    last = use.now if gone == 1 else 0
    use.usual = (use.usual + use.last + use.now - last) * _FADING[min(gone, len(_FADING) - 1)]
    use.seen, use.now, use.last, use.poor = update, 0, last, 0


@step
def _standing(use: Row, everything: Row) -> float:
    """_SURGE_FIRST for a word that is surging, 1 for one at its usual rate, and 0 while it is too soon to tell."""
    standing = 1.0
    for with_last in range(2):
        lately = np.float64(use.now + with_last * use.last)
        before = use.usual + use.last + use.now - lately
        posts_lately = np.float64(everything.now + with_last * everything.last)
        share = posts_lately / (everything.usual + everything.last + everything.now)
        if lately * (1 - share) > _SURGE_RATIO * before * share:
            evidence = lately * np.log(lately / (share * (lately + before)))
            evidence += before * np.log(TINY + before / ((1 - share) * (lately + before)))
            if evidence >= _SURGE_EVIDENCE and 2 * use.now >= use.last:
                return _SURGE_FIRST
            standing = 0.0
    return standing


@step
def _bit(term: int) -> int:
    """A post's sketch has this bit of each of its terms, so most posts are seen to lack a term at a glance."""
    return 1 << (term % 63)


@step
def _holds(posts: Matrix, post: int, term: int) -> bool:
    holds = False
    for position in range(posts.starts[post], posts.starts[post + 1]):
        holds |= posts.terms[position] == term
    return holds


@step
def _grow(posts: Matrix, poor: Ints, is_member: Ints, is_news: bool, work: Work) -> tuple[int, int]:
    """Drop the members that do not belong together, then take in posts that do.

    Leave the members' sum in `work`, and return their number and their terms'.
    """
    widenings, least_support = (2, _LEAST_NEWS_SUPPORT) if is_news else (1, _LEAST_SUPPORT)
    members = touched = 0
    for round_ in range(widenings + 2):
        members = touched = 0
        for place in range(len(poor)):
            if is_member[place]:
                members += 1
                for position in range(posts.starts[poor[place]], posts.starts[poor[place] + 1]):
                    touched = accumulate(work, touched, posts.terms[position], posts.weights[position])
        if round_ > widenings or members < _LEAST_LEAD_POSTS:
            break
        squares = 0.0
        for position in range(touched):
            squares += work.sums[work.touched[position]] ** 2
        for place in range(len(poor)):
            if round_ == 0 and not is_member[place]:
                continue
            match = best = np.float32(0)
            for position in range(posts.starts[poor[place]], posts.starts[poor[place] + 1]):
                weight = posts.weights[position]
                own = weight if is_member[place] else np.float32(0)
                part = weight * (work.sums[posts.terms[position]] - own)
                match, best = match + part, max(best, part)
            is_member[place] = match - best > least_support * np.sqrt(squares)
        for position in range(touched):
            work.sums[work.touched[position]] = 0
    return members, touched
