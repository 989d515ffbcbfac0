"""The library's folder on disk: its corpus, models, listeners and events."""
