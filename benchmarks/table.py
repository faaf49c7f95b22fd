"""Rows of the benchmark table, as Markdown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from inputs import LONDON_POSTS, Inputs
from measuring import Cost, apart, river_speed

FEW = 200
REAL, TENFOLD = (FEW, LONDON_POSTS), (FEW, LONDON_POSTS, 10 * LONDON_POSTS)
HEADINGS = "Path", "200 posts", "Real stream", "Ten times that", "Posts/s", "× river", "Notes"
_LONG = 400_000  # Posts from which one round is enough.
_TELLING = 1.3  # Times start-up, from which the difference is more than noise.


def line(name: str, sizes: Iterable[str] = (), speeds: Sequence[str] = ("", ""), notes: str = "") -> str:
    return f"| {' | '.join([name, *[*sizes, '', '', ''][:3], *speeds, notes])} |"


@dataclass
class Bench:
    inputs: Inputs
    rounds: int
    is_by_processor: bool
    plain_seconds: dict[int, float] = field(default_factory=dict)  # Of `tdt analyze` on so many posts as JSON lines.

    @cached_property
    def river(self) -> float:
        return apart(river_speed, self.inputs.london, self.rounds)

    def seconds(self, cost: Cost) -> float:
        return cost.processor_seconds if self.is_by_processor else cost.seconds

    def best(self, measure: Callable[[], Cost], rounds: int | None = None) -> Cost:
        return min((measure() for _ in range(rounds or self.rounds)), key=self.seconds)

    def costs(self, measure: Callable[[int], Cost], sizes: Sequence[int], rounds: int | None = None) -> list[Cost]:
        return [self.best(lambda size=size: measure(size), 1 if size > _LONG else rounds) for size in sizes]

    def row(self, name: str, sizes: Sequence[int], costs: Sequence[Cost], *notes: str) -> str:
        """Speeds leave out start-up, which is the time taken on the fewest posts."""
        times = list(map(self.seconds, costs))
        cells = [f"{time:.2f} s, {cost.megabytes:,.0f} MB" for time, cost in zip(times, costs, strict=True)]
        remarks = [f"{sizes[0]:,} posts in place of {FEW}"] * (sizes[0] != FEW)
        remarks += [f"{sizes[1]:,} posts"] * (sizes[1] != LONDON_POSTS) + list(notes)
        if min(times[1:]) < times[0] * _TELLING:
            return line(name, cells, notes="; ".join([*remarks, "too near start-up to give a speed"]))
        speed, *later = ((size - sizes[0]) / (time - times[0]) for size, time in zip(sizes[1:], times[1:], strict=True))
        if later:
            memory = costs[2].megabytes / costs[1].megabytes
            remarks.append(f"tenfold: {later[0] / speed:.0%} of the speed, {memory:.0%} of the memory")
        return line(name, cells, (f"{round(speed, -2):,.0f}", f"{speed / self.river:,.0f}"), "; ".join(remarks))
