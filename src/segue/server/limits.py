"""The most that one request may ask or bring."""

BODY_BYTES = 1 << 20
UPLOAD_BYTES = 256 << 20
NEXT_TRACKS = 100
PLAYLIST_TRACKS = 1_000
PLAYLIST_MINUTES = 2_880
SCHEDULE_HOURS = 168
SCHEDULE_TRACKS = 10_000
PATH_TRACKS = 100
EVENTS = 1_000
RESULTS = 100
NAMES = 100
"""In each list that steers a station."""
NAME_LENGTH = 1_000
WAITING_JOBS = 50
"""For each listener."""
