"""The incremental clusterer."""
