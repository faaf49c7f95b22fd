"""The `tdt` command. A module here imports nothing heavy until its `run` is called."""
