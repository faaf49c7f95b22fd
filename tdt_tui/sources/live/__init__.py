"""Services that are read as they happen. Each runs on a thread of its own and fills an inbox."""
