"""What tdt keeps between runs, in one SQLite file."""

STORE_HEADER = b"SQLite format 3\0"
