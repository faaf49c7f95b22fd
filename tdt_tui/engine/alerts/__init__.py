"""Judging topics, and predicting which will become major."""
