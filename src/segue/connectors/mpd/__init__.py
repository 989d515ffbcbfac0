"""The Music Player Daemon: its library, and a radio in its queue."""
