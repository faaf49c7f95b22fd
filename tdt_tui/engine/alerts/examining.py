"""Judge a topic on request. It stands apart so that a change to the desk costs no compiling."""

from tdt_tui.engine.alerts.judge import Bench, examine
from tdt_tui.engine.alerts.predictor import Predictor
from tdt_tui.engine.compiled import Table, kernel
from tdt_tui.engine.signals import measure
from tdt_tui.engine.state import State


@kernel
def examine_slot(state: State, predictor: Predictor, bench: Bench, slot: int, judgements: Table) -> None:
    measure(state.log, state.clock[0], state.topics.rows[slot], bench.gauge)
    examine(state, predictor, bench, slot, judgements[0])
