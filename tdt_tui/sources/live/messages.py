"""Read a message that holds one JSON record, just as a line of a recording is read."""

from collections.abc import Callable

from tdt_tui.config import InputSettings
from tdt_tui.errors import InputError
from tdt_tui.posts import Deletion, Post
from tdt_tui.sources.json_files import JsonReader
from tdt_tui.sources.problems import FileLog, Problems

_LINES = b"{}\n"  # A file that began like this would hold one record a line.


class _EndlessLog(FileLog):
    """However many messages are broken, the next may be sound."""

    def __init__(self, on_skip: Callable[[str], None]) -> None:
        super().__init__("message", Problems(), endless=True)
        self._on_skip = on_skip

    def skip(self, number: int, cause: str) -> None:
        self._on_skip(cause)


class MessageReader:
    def __init__(self, settings: InputSettings, on_skip: Callable[[str], None]) -> None:
        self._settings, self._log = settings, _EndlessLog(on_skip)
        self._reader = JsonReader(settings, self._log)

    def read(self, message: bytes) -> tuple[list[Post], list[Deletion]]:
        line = message.decode(errors="replace").replace("\n", " ").replace("\r", " ").encode() + b"\n"
        try:
            batches = list(self._reader.read(_LINES, iter([line])))
        except InputError as error:  # A date that could be read in two ways.
            self._log.skip(0, str(error))
            self._reader, batches = JsonReader(self._settings, self._log), []
        posts = [post for batch in batches for post in batch.posts]
        return posts, [deletion for batch in batches for deletion in batch.deletions]
