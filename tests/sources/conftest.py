"""Helpers for reading synthetic recordings. Every post in these tests is invented."""

import json

import pytest

from tdt_tui.config import InputSettings
from tdt_tui.sources.recording import Recording


class Reading:
    """All that one pass over a recording gave."""

    def __init__(self, recording):
        self.batches = list(recording)
        self.posts = [post for batch in self.batches for post in batch.posts]
        self.deletions = [notice for batch in self.batches for notice in batch.deletions]
        self.ids = [post.id for post in self.posts]
        self.texts = [post.text for post in self.posts]
        self.skipped = recording.skipped
        self.problems = "\n".join(recording.problems())


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read a path, or bytes, text or a list of JSON records saved under a name that gives nothing away."""
    scratch = tmp_path_factory.mktemp("recordings") / "saved"

    def read(*contents, **settings):
        content = contents[0]
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        if isinstance(content, str | bytes):
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)
            contents = [scratch]
        return Reading(Recording(contents, InputSettings(**settings)))

    return read


@pytest.fixture(scope="session")
def plain():
    """Make plain posts, a second apart, as JSON lines."""

    def plain(numbers):
        return "".join(
            f'{{"id":"{n}","created_at":"2021-03-14T{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}Z",'
            f'"text":"post {n}","author":"user_{n % 7}"}}\n'
            for n in numbers
        ).encode()

    return plain
