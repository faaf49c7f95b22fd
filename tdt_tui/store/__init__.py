"""What tdt keeps between runs, in one SQLite file."""
