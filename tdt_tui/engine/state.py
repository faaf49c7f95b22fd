"""Everything that the kernels know, as plain arrays."""

from typing import NamedTuple

from tdt_tui.config import Config
from tdt_tui.engine.alerts.claims import Claims, new_claims
from tdt_tui.engine.alerts.rituals import new_turns
from tdt_tui.engine.clock import new_clock
from tdt_tui.engine.compiled import Table
from tdt_tui.engine.postlog import new_log
from tdt_tui.engine.profile.table import Profile, new_profile
from tdt_tui.engine.text.vocabulary import Vocabulary, new_vocabulary
from tdt_tui.engine.topics.table import SLOTS, Topics, new_topics
from tdt_tui.engine.topics.traces import new_traces
from tdt_tui.engine.triage.sentry import Sentry, new_sentry


class State(NamedTuple):
    clock: Table
    vocabulary: Vocabulary
    topics: Topics
    traces: Table
    log: Table
    profile: Profile
    claims: Claims
    turns: Table
    sentry: Sentry


def new_state(config: Config) -> State:
    return State(
        new_clock(config),
        new_vocabulary(),
        new_topics(),
        new_traces(),
        new_log(),
        new_profile(config.profile),
        new_claims(),
        new_turns(),
        new_sentry(SLOTS),
    )
