"""Early warning for social streams."""
