"""What the engine learns about the organisation being watched, and authority within a topic."""
