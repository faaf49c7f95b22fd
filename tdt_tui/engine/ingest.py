"""The hot loop: each post is weighed, given a topic and logged, and its topic is merged and judged when due."""

from typing import NamedTuple

from tdt_tui.engine.alerts.judge import NO_ALERT, Bench, Judge, judge_topic
from tdt_tui.engine.compiled import kernel, step
from tdt_tui.engine.placing import advance_clock, expect_post, merge_if_due, place_post
from tdt_tui.engine.profile.notes import note_people, note_terms
from tdt_tui.engine.profile.study import study_if_due
from tdt_tui.engine.results import Results
from tdt_tui.engine.state import State
from tdt_tui.engine.text.reading import Reading
from tdt_tui.engine.text.vocabulary import Weighting
from tdt_tui.engine.topics.clusterer import Clustering
from tdt_tui.engine.topics.table import NO_SLOT
from tdt_tui.engine.triage.sentry import stand_watch


class Rules(NamedTuple):
    weighting: Weighting
    clustering: Clustering
    judge: Judge


@kernel
def ingest(state: State, rules: Rules, bench: Bench, reading: Reading, results: Results, pause_from: int) -> None:
    """Carry on through a batch. Pause after a post that may raise an alert and, from post `pause_from` on, before
    a post that opens a window; `progress` tells which.
    """
    clock, progress = state.clock[0], results.progress[0]
    progress.alert = NO_ALERT
    while progress.posts < len(reading.posts) and progress.alert == NO_ALERT:
        post = reading.posts[progress.posts]
        if not progress.window_closed:
            window = clock.window
            advance_clock(state, post.time)
            results.opens_window[progress.posts] = clock.window != window
            if clock.window != window and progress.posts >= pause_from:
                progress.window_closed = True
                return
        progress.window_closed = False
        expect_post(state, reading, progress.posts + 1)
        study_if_due(state, bench.study)
        note_people(state, rules.judge.alphabet, reading, post)
        slot = place_post(state, rules.weighting, rules.clustering, reading, post, results)
        note_terms(state, reading, post, slot, results)
        if slot != NO_SLOT:
            progress.slot = slot = merge_if_due(state, rules.clustering, slot, results)
            results.sizes[progress.posts] = state.topics.rows[slot].size
            if not clock.far_ahead:  # An alert must not be dated before a post that it cites.
                progress.alert = _judge_if_due(state, rules.judge, bench, slot, results)
        progress.posts += 1
        if state.sentry.duty[0].is_on and stand_watch(
            state.sentry, state.profile.accounts, clock, state.topics, reading, post, slot
        ):
            return


@step
def _judge_if_due(state: State, judge: Judge, bench: Bench, slot: int, results: Results) -> int:
    topic, progress = state.topics.rows[slot], results.progress[0]
    if topic.size < topic.judge_at:
        return NO_ALERT
    results.judgements[progress.judgements].merges = progress.merges
    is_recorded, alert = judge_topic(state, judge, bench, slot, results.judgements[progress.judgements])
    progress.judgements += is_recorded
    return alert
