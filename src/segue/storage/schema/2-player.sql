-- What each listener's web player is at, as JSON. Its tracks are slots of their station "player".
CREATE TABLE players (
    listener TEXT PRIMARY KEY REFERENCES listeners ON DELETE CASCADE,
    state TEXT NOT NULL
) WITHOUT ROWID;

-- Which stretches of a pick have sounded, in any tab, and the event that was stored for them.
CREATE TABLE listens (
    station INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
    pick INTEGER NOT NULL,
    listen TEXT NOT NULL,
    PRIMARY KEY (station, pick)
) WITHOUT ROWID;
