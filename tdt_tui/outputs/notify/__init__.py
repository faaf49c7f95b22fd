"""Send alerts to people and programs, off the engine's thread."""
