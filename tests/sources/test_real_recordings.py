"""Real files, which are not part of the project, against their listed counts."""

import os
from pathlib import Path

import pytest

DATA = os.environ.get("TDT_TEST_DATA")
pytestmark = pytest.mark.skipif(not DATA, reason="TDT_TEST_DATA names no folder of real recordings")

# Posts, and retweets where they are listed.
COUNTS = {
    "formats/v1_stream.jsonl.gz": (526, None),
    "formats/v1_search_page.json": (100, 88),
    "formats/v2_pages.jsonl": (100, 67),
    "formats/v2_flattened.jsonl": (100, 47),
    "formats/v2_stream_cut_off.jsonl": (7, 0),
    "formats/tweets.js": (1986, 643),
    "formats/snscrape.json": (100, None),
    "formats/zeeschuimer.ndjson": (77, None),
    "formats/twint.csv": (77, None),
    "formats/tags_sheet.csv": (1488, None),
    "formats/rtweet.csv.gz": (4897, 2240),
    "formats/airlines.csv": (14485, None),
    "formats/airlines_saved_by_excel.csv": (14485, None),
    "formats/german_headers.xlsx": (401, None),
    "formats/jetstream_v1.jsonl": (32, None),
    "formats/mastodon_stream.json": (48, None),
    "formats/mastodon_timeline.json.gz": (1040, None),
    "streams/agency.jsonl.gz": (55308, None),
    "streams/football.csv": (17744, None),
    "streams/sample_1pct": (10943, None),
}


@pytest.mark.parametrize("name", COUNTS)
def test_listed_counts(read, name):
    reading = read(Path(DATA, name))
    posts, retweets = COUNTS[name]
    assert len(set(reading.ids)) == len(reading.ids) == posts
    assert retweets in (None, sum(text.startswith("RT @") for text in reading.texts))
    assert reading.skipped == ("cut_off" in name)


def test_pages_and_their_csv_agree(read):
    assert read(Path(DATA, "formats/twarc.csv")).posts == read(Path(DATA, "formats/v2_pages.jsonl")).posts


def test_columns_by_number(read):
    assert len(read(Path(DATA, "formats/no_header.csv"), text_column="6", time_column="3", id_column="2").posts) == 498
