"""What went wrong while reading, kept short enough for a person."""

from dataclasses import dataclass, field

from tdt_tui.errors import InputError

RECORD_BYTES = 32 << 20
TOO_LARGE = f"larger than {RECORD_BYTES >> 20} MiB, the limit for one record"
TOO_DEEP = "nested too deeply"
NOT_JSON = "cut short or not valid JSON"
_SHOWN = 5
_HOPELESS = 10_000


class NoPostsError(InputError):
    """A file is empty or is not a recording. Within a folder or archive it is passed over."""


@dataclass
class Problems:
    """The log of one reading of a recording."""

    skipped: int = 0
    first_skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    more_notes: int = 0
    repeats: int = 0
    renamed: int = 0

    def note(self, line: str) -> None:
        if len(self.notes) >= 2 * _SHOWN:
            self.more_notes += 1
        elif line not in self.notes:
            self.notes.append(line)

    def mark(self) -> tuple[int, int, int]:
        return self.skipped, len(self.notes), self.more_notes

    def forget_since(self, mark: tuple[int, int, int]) -> None:
        """Take back what was logged about a file that proved not to be a recording."""
        self.skipped, notes, self.more_notes = mark
        del self.first_skipped[self.skipped :], self.notes[notes:]

    def lines(self) -> list[str]:
        lines = []
        if self.skipped:
            more = f"; and {self.skipped - _SHOWN:,} more" if self.skipped > _SHOWN else ""
            lines.append(f"skipped {_counted(self.skipped, 'broken record')}: {'; '.join(self.first_skipped)}{more}")
        if self.repeats:
            lines.append(f"dropped {_counted(self.repeats, 'repeat')}")
        if self.renamed:
            lines.append(f"gave a new id to {_counted(self.renamed, 'post')} whose id was taken by a different post")
        return lines + self.notes + ([f"and {_counted(self.more_notes, 'more note')}"] if self.more_notes else [])


@dataclass
class FileLog:
    """One file's share of the log. It refuses a file that is mostly unreadable."""

    name: str
    problems: Problems
    unit: str = "line"
    posts: int = 0
    notices: int = 0
    skipped: int = 0
    first_cause: str = ""
    cut: bool = False  # The bytes stop early, so the last line may be only part of one.
    endless: bool = False  # There is no end of file to wait for.

    def note(self, message: str) -> None:
        self.problems.note(f"{self.name}: {message}")

    def note_cut(self, cause: str = "truncated") -> None:
        self.cut = True
        self.note(f"{cause}; read as far as it goes")

    def skip(self, number: int, cause: str) -> None:
        place = f"{self.unit} {number} ({cause})"
        self.first_cause = self.first_cause or place
        self.skipped += 1
        self.problems.skipped += 1
        if self.problems.skipped <= _SHOWN:
            self.problems.first_skipped.append(f"{self.name} {place}")
        if self.skipped >= max(_HOPELESS, 10 * (self.posts + self.notices)):
            self.check()

    def check(self) -> None:
        """Raise if more records were broken than read."""
        read = self.posts + self.notices
        if self.skipped > read:
            share = f"{self.skipped:,} of {_counted(self.skipped + read, 'record')}"
            error = InputError if self.posts else NoPostsError
            verdict = "is mostly unreadable" if self.posts else "holds no posts"
            raise error(f"{self.name} {verdict}: {share} failed, first at {self.first_cause}")


def excerpt(value: object, length: int = 40) -> str:
    """A value from a file, quoted and cut to fit in a message."""
    text = str(value)
    return repr(text if len(text) <= length else f"{text[:length]}…")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
