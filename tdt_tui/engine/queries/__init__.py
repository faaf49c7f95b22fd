"""Questions that people ask of a stream. None of this runs unless someone is looking."""
