"""The stream's volume, with its alerts."""

from tdt_tui.driver.frames import Frame
from tdt_tui.durations import format_duration
from tdt_tui.ui.charts import columns, runs
from tdt_tui.ui.colours import sign_of
from tdt_tui.ui.lines import Line, compact, stamp
from tdt_tui.ui.panel import Panel

_LEAST_WINDOWS = 24
_MARGIN = 5


class Volume(Panel):
    is_boxed = takes_focus = False

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        snapshot = frame.snapshot
        if not snapshot.time or height < 2 or width < 30:
            return []
        room, window, now = width - _MARGIN, snapshot.scales.window, snapshot.time.timestamp()
        count = min(room, max(len(frame.volume), _LEAST_WINDOWS))
        volume = [0] * (count - len(frame.volume)) + list(frame.volume[-count:])
        ago = [count - 1 - column * count // room for column in range(room)]
        alerted = {
            int(now // window - row.alert.time.timestamp() // window): sign_of(row.alert.kind)
            for row in sorted(frame.alerts, key=lambda row: row.alert.kind == "major")
        }
        roles = [alerted[windows][1] if windows in alerted else "chart" for windows in ago]
        rows = columns([volume[-1 - windows] for windows in ago], height - 1)
        labels = [compact(max(volume)), *[""] * height]
        lines = [
            [(f"{label:>4} ", "dim"), *runs(list(zip(row, roles, strict=True)))]
            for label, row in zip(labels, rows, strict=False)
        ]
        axis = [("─", "faint")] * room
        for column, windows in enumerate(ago):
            if windows in alerted and (not column or ago[column - 1] != windows):
                axis[column] = alerted[windows]
        column = 0
        while column < room - 14:
            label = f"╵{stamp((now // window - ago[column]) * window)} "
            if all(role == "faint" for _, role in axis[column : column + len(label)]):
                axis[column : column + len(label)] = [(letter, "dim") for letter in label]
                column += max(room // 4, 24)
            else:
                column += 1
        return [*lines, [(f"/{format_duration(window).split()[0]}".rjust(4) + " ", "dim"), *runs(axis)]]
