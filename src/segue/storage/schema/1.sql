-- Format version 1. Times are seconds since 1970, in UTC.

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
    picks INTEGER NOT NULL DEFAULT 0,
    opened INTEGER NOT NULL DEFAULT 0, -- The picks made before it was given its start tracks.
    version INTEGER NOT NULL DEFAULT 0, -- Goes up with each change, for other processes to see.
    UNIQUE (listener, id)
);

CREATE TABLE slots (
    station INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
    place INTEGER NOT NULL,
    pick INTEGER NOT NULL,
    track_id TEXT,
    artist TEXT,
    title TEXT,
    album TEXT,
    seconds REAL NOT NULL,
    reason TEXT NOT NULL,
    relaxed TEXT NOT NULL,
    requested INTEGER NOT NULL,
    state TEXT NOT NULL,
    reserved REAL NOT NULL,
    expires REAL NOT NULL,
    confirmed REAL,
    heard REAL,
    PRIMARY KEY (station, place)
) WITHOUT ROWID;
CREATE INDEX slots_unconfirmed ON slots (track_id) WHERE state = 'reserved';

CREATE TABLE saved_playlists (
    listener TEXT NOT NULL REFERENCES listeners ON DELETE CASCADE,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    created REAL NOT NULL,
    tracks TEXT NOT NULL,
    UNIQUE (listener, id)
);
