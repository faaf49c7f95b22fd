"""What a model makes of a set of posts: frozen values that are safe to hand to another thread."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from tdt_tui.posts import Post

type ClassicModel = Literal["svd", "nmf", "lda"]
CLASSIC_MODELS: tuple[ClassicModel, ...] = ("svd", "nmf", "lda")
TOO_FEW_POSTS = "too few posts to find themes in: they need telling words that three or more of them use"


@dataclass(frozen=True, slots=True)
class FittedTheme:
    id: int
    words: tuple[tuple[str, float], ...]  # The ten strongest, with their probability or, for SVD, their loading.
    share: float  # Of the posts, that have it as their strongest.
    npmi: float
    typical_posts: tuple[Post, ...]
    opposite: tuple[tuple[str, float], ...] = ()  # SVD's negative pole.
    singular_value: float | None = None
    first_seen: datetime | None = None  # This and the next are for coherent NMF alone.
    was_new: bool = False


@dataclass(frozen=True, slots=True)
class ThemeFit:
    model: ClassicModel | Literal["coherent"]
    themes: tuple[FittedTheme, ...]  # By falling singular value for SVD, and otherwise by falling share.
    posts: int  # That it was fitted on.
    npmi: float  # The mean over themes, from -1 to 1.
    diversity: float
