"""`tdt demo`: the dashboard on a simulated stream."""

from argparse import ArgumentParser, Namespace

from tdt_tui.cli.options import read_config
from tdt_tui.cli.replay import add_replay_options, play
from tdt_tui.config import Config, override
lazy from tdt_tui.sources.simulator import ACCOUNTS, KEYWORDS, simulated_batches
lazy from tdt_tui.sources.simulator.incidents import RULE

_HOURS = 7 * 24
_OPENING_POSTS = 4800  # A day or so, so that there is a history to look at.


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="which stream to simulate (default: 0)")
    add_replay_options(parser)


def run(args: Namespace) -> int:
    config = with_profile(read_config(args))
    batches = simulated_batches(args.seed, _HOURS, incidents=True)
    return play(args, config, "demo (simulated)", f"demo {args.seed}", batches, tuple, _OPENING_POSTS)


def with_profile(config: Config) -> Config:
    profile, rules = {"keywords": KEYWORDS, "accounts": ACCOUNTS}, [RULE, *config.watch.rules]
    return override(config, {"profile": profile, "watch": {"rules": rules}}, origin="the demo")
