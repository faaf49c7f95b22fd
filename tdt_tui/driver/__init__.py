"""Run the engine on a thread of its own, for the dashboard. Nothing here knows of Textual."""
