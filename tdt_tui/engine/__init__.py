"""Posts in; topics, themes and alerts out. Knows nothing of sources, outputs or the screen."""
