-- Each imported event names its source, so that an import can be undone. Earlier ones knew only
-- their format.
ALTER TABLE events ADD COLUMN source TEXT;
UPDATE events SET source = 'history:' || origin WHERE origin IS NOT NULL;

-- The further sources that have an event too. It stays until the last of them is removed.
CREATE TABLE repeats (
    listener TEXT NOT NULL REFERENCES listeners ON DELETE CASCADE,
    event TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (listener, event, source)
) WITHOUT ROWID;
