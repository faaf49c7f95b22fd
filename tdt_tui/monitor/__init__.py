"""Join a live source, the engine, the store and notifications. Nothing here knows of Textual."""
