"""Write a synthetic stream to standard output as plain posts in JSON lines."""

import argparse
import os
import sys

import msgspec

from tdt_tui.errors import TdtError
from tdt_tui.sources.simulator import USUAL_HOURS, simulated_batches
from tdt_tui.sources.simulator.schedule import USUAL_POSTS_PER_HOUR


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tdt_tui.sources.simulator",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same stream")
    parser.add_argument("--hours", type=float, default=USUAL_HOURS, help="length in stream time")
    parser.add_argument("--posts-per-hour", type=float, default=USUAL_POSTS_PER_HOUR, help="mean pace")
    parser.add_argument("--incidents", action="store_true", help="add the scripted incidents of tdt demo")
    encoder = msgspec.json.Encoder()
    try:
        for batch in simulated_batches(**vars(parser.parse_args())):
            sys.stdout.buffer.write(encoder.encode_lines(batch.posts))
        sys.stdout.flush()
    except TdtError as error:
        parser.error(str(error))
    except BrokenPipeError:
        # The reader has had enough. Without this, Python complains as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    main()
