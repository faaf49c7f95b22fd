"""Synthetic streams whose subjects are known."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from tdt_tui.config import Config, StreamSettings
from tdt_tui.posts import Post

SUBJECTS = {
    "baking": "flour yeast oven dough crust loaf knead sourdough pastry butter whisk batter",
    "sailing": "mast keel rudder harbour anchor yacht regatta tide skipper hull buoy sail",
    "chess": "bishop rook pawn gambit checkmate knight endgame blunder stalemate tournament grandmaster castling",
    "garden": "compost tulip seedling trowel mulch hedge prune greenhouse orchid fern shrub lawn",
    "volcano": "lava crater eruption magma ash plume evacuate tremor summit basalt sulphur volcano",
}
FILLER = "people really think good time today going know"


class Streams:
    start = datetime(2026, 1, 1, tzinfo=UTC)
    config = Config(stream=StreamSettings(window="1h"))
    usual = ("baking", "sailing", "chess", "garden")

    def posts(self, hours, pace=200, seed=0):
        """`hours` lists the subjects of each hour."""
        dice, posts = random.Random(seed), []
        for hour, subjects in enumerate(hours):
            for place in range(pace):
                words = dice.sample(SUBJECTS[dice.choice(subjects)].split(), 5) + dice.sample(FILLER.split(), 2)
                dice.shuffle(words)
                time = self.start + timedelta(hours=hour + place / pace)
                posts.append(Post(time, " ".join(words), str(len(posts) + 1), f"user{dice.randrange(60)}"))
        return posts

    def subject(self, words):
        """The one subject that all the words, with or without weights, belong to."""
        words = {word if isinstance(word, str) else word[0] for word in words}
        return next((name for name, known in SUBJECTS.items() if words and words <= set(known.split())), None)


@pytest.fixture(scope="session")
def streams():
    return Streams()
