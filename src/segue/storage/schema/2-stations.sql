-- The ids of a broadcast's events. They are no part of a listener's history, but a retry must count once.
CREATE TABLE broadcast_events (
    station INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
    id TEXT NOT NULL,
    pick INTEGER NOT NULL,
    PRIMARY KEY (station, id)
) WITHOUT ROWID;

CREATE TABLE schedules (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    listener TEXT REFERENCES listeners ON DELETE CASCADE,
    id TEXT NOT NULL,
    plan TEXT NOT NULL
);
CREATE UNIQUE INDEX schedules_by_id ON schedules (coalesce(listener, ''), id);

CREATE TABLE scheduled (
    schedule INTEGER NOT NULL REFERENCES schedules ON DELETE CASCADE,
    time REAL NOT NULL,
    track_id TEXT,
    artist TEXT,
    title TEXT,
    album TEXT,
    seconds REAL NOT NULL
);
CREATE INDEX scheduled_by_time ON scheduled (schedule, time);
