-- A ban now keeps to the artist or album that it names. Earlier ones covered every album of their
-- title, or every track of their artist and title, as those do that name none.
UPDATE events SET artist = NULL WHERE kind = 'banned' AND subject = 'album';
UPDATE events SET album = NULL WHERE kind = 'banned' AND subject = 'track';

-- The pages of an interrupted sync lack the tags that are now read, so it starts again.
DELETE FROM sync_state WHERE key LIKE 'page %';
