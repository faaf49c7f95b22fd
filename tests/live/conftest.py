import pytest

from tdt_tui.sources.live.source import Source
from tests.live.standins import mastodon, x


@pytest.fixture(autouse=True)
def _own_surroundings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("X_BEARER_TOKEN", x.TOKEN)
    monkeypatch.setenv("MASTODON_TOKEN", mastodon.TOKEN)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that a source meant to wait, each time that it did."""
    asked = []

    def wait(source, seconds):
        asked.append(seconds)
        source.stopping.wait(0.02)

    monkeypatch.setattr(Source, "wait", wait)
    return asked


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store.sqlite"


@pytest.fixture
def configure(tmp_path):
    return (tmp_path / "config.toml").write_text
