-- Playlists that are made again and again. `recipe`, `picks` and `recent` are JSON.
CREATE TABLE mixes (
    id TEXT PRIMARY KEY,
    listener TEXT REFERENCES listeners ON DELETE CASCADE,
    name TEXT NOT NULL,
    recipe TEXT NOT NULL,
    edition INTEGER NOT NULL,
    picks TEXT NOT NULL,
    recent TEXT NOT NULL,
    refreshed REAL NOT NULL,
    due REAL NOT NULL,
    trouble TEXT
);
CREATE UNIQUE INDEX mixes_by_name ON mixes (coalesce(listener, ''), name);

-- The track ids of playlists that Segue has handed out, to know them if a server lists them.
CREATE TABLE outputs (tracks TEXT NOT NULL UNIQUE);
