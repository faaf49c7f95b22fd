"""Split JSON arrays and indented documents into records, without holding the whole file."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain

from tdt_tui.sources.blocks import BLOCK_BYTES, Blocks, whole_lines
from tdt_tui.sources.problems import NOT_JSON, RECORD_BYTES, TOO_DEEP, TOO_LARGE, FileLog
from tdt_tui.sources.records import PAGE_KEYS

_GAP = re.compile(r"(?:[\s\[\],;\ufeff]+|window\.[\w.]+ *=|(?:```|//).*)++")
_PAGE_OPENING = re.compile(rf'\{{[^\[]{{0,4000}}"(?:{"|".join(PAGE_KEYS)})"\s*:\s*\[')
_FIRST_KEY = re.compile(r'\{\s*("[^"\n]{0,40}")')
_LOOK_BACK = 100
_scan = json.JSONDecoder(strict=False).raw_decode


def split_documents(blocks: Blocks, decode: Callable[[bytes], str], log: FileLog) -> Iterator[list[tuple[int, bytes]]]:
    """For each block, the records that end in it, with the lines they start on."""
    splitter = _Splitter(log)
    retry_at = 0
    for _, piece in chain(whole_lines(blocks, log, also_after=b"}"), [(0, b"")]):
        splitter.text += decode(piece)
        if not piece or len(splitter.text) >= retry_at:
            yield list(splitter.records(more=bool(piece)))
            # Scanning a long record again for every block would take quadratic time.
            waiting = len(splitter.text)
            retry_at = min(2 * waiting, RECORD_BYTES + 1) if waiting > BLOCK_BYTES else 0


class _Splitter:
    def __init__(self, log: FileLog) -> None:
        self.text = ""
        self._log = log
        self._at = 0
        self._line = 1
        self._before_record: re.Pattern[str] | None = None
        self._lost = False
        self._in_page = False

    def records(self, more: bool) -> Iterator[tuple[int, bytes]]:
        while self._find_record():
            try:
                end = _scan(self.text, self._at)[1]
            except (ValueError, RecursionError) as error:
                unfinished = more and _is_unfinished(error, self.text)
                if unfinished and len(self.text) - self._at <= RECORD_BYTES:
                    break
                self._recover(TOO_LARGE if unfinished else TOO_DEEP if isinstance(error, RecursionError) else NOT_JSON)
            else:
                yield self._line, self.text[self._at : end].encode()
                self._move(end)
        self.text, self._at = self.text[self._at :], 0

    def _move(self, to: int) -> None:
        self._line += self.text.count("\n", self._at, to)
        self._at = to

    def _find_record(self) -> bool:
        if self._lost and self._before_record:
            found = self._before_record.search(self.text, self._at)
            self._move(found.end() if found else max(self._at, len(self.text) - _LOOK_BACK))
            self._lost = not found
        if not self._lost and (gap := _GAP.match(self.text, self._at)):
            self._move(gap.end())
            if self._in_page and "]" in gap[0]:  # The rest of the page is about the page.
                self._lost = True
        if self._lost or self._at == len(self.text):
            return False
        self._before_record = self._before_record or _what_precedes(self.text, self._at)
        return True

    def _recover(self, cause: str) -> None:
        """Step into a page that cannot be read whole, or else skip to the next record."""
        if not self._in_page and (page := _PAGE_OPENING.match(self.text, self._at)):
            self._log.note(f"the page at line {self._line} is {cause}, so its records were read one by one")
            self._in_page, self._before_record = True, None
            self._move(page.end())
        else:
            self._log.skip(self._line, cause)
            self._lost = True
            self._move(self._at + 1)


def _is_unfinished(error: Exception, text: str) -> bool:
    return isinstance(error, json.JSONDecodeError) and (error.pos == len(text) or "Unterminated" in error.msg)


def _what_precedes(text: str, at: int) -> re.Pattern[str]:
    """How to find the next record after a broken one: by the first record's indent, or else by its first key."""
    indent = text[text.rfind("\n", 0, at) + 1 : at]
    if not indent.strip(" \t"):
        return re.compile(rf"\n{indent}(?=\{{)")
    key = _FIRST_KEY.match(text, at)
    return re.compile(rf"[,\n]\s{{0,40}}(?=\{{\s*{re.escape(key[1]) if key else ''})")
