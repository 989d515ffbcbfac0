"""The folder on disk: corpus, models, listeners and their events."""
