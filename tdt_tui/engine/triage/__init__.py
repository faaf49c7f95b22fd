"""Decide which stories need the desk: watch rules, labels, tone, turns in a story, and levels."""
