"""What an operator types to filter topics or search posts: `flood "river bank" @author lang:fr is:major !rain`."""

import re
from typing import Literal, NamedTuple

_TERM = re.compile(r'(!?)(@|lang:|is:)?(?:"([^"]*)"?|(\S*))')
_FIELDS: dict[str, Literal["word", "author", "lang", "state"]] = {
    "": "word",
    "@": "author",
    "lang:": "lang",
    "is:": "state",
}


class Term(NamedTuple):
    field: Literal["word", "author", "lang", "state"]
    text: str  # Case-folded. A word may stand anywhere in a text; the other fields match from their start.
    is_wanted: bool = True


def parse_query(query: str) -> list[Term]:
    """Every term must hold. A half-typed one, such as `is:`, is left out."""
    found = _TERM.findall(query.casefold())
    return [Term(_FIELDS[field], phrase or word, not bang) for bang, field, phrase, word in found if phrase or word]
