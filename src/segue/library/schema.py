"""Every table of the library's database. Times are seconds since 1970, in UTC."""

FORMAT_VERSION = 1
"""Of the whole library: these tables and the Parquet files that `files` names."""

SCHEMA = """
CREATE TABLE files (name TEXT PRIMARY KEY, file TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE listeners (
    name TEXT PRIMARY KEY,
    created REAL NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    listener TEXT NOT NULL REFERENCES listeners ON DELETE CASCADE,
    label TEXT NOT NULL,
    created REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE events (
    listener TEXT NOT NULL REFERENCES listeners ON DELETE CASCADE,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    track_id TEXT,
    artist TEXT,
    title TEXT,
    album TEXT,
    genre TEXT,
    time REAL,
    seconds REAL,
    station_id TEXT,
    model TEXT,
    reference TEXT,
    origin TEXT,
    UNIQUE (listener, id)
);
CREATE INDEX events_by_time ON events (listener, time);

CREATE TABLE sync_state (
    listener TEXT REFERENCES listeners ON DELETE CASCADE,
    service TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL
);
CREATE UNIQUE INDEX sync_state_by_key ON sync_state (coalesce(listener, ''), service, key);

CREATE TABLE stations (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    listener TEXT NOT NULL REFERENCES listeners ON DELETE CASCADE,
    id TEXT NOT NULL,
    plan TEXT NOT NULL,
    created REAL NOT NULL,
    UNIQUE (listener, id)
);
"""
