-- Previews used to be on without anyone's choosing them.
UPDATE sync_state SET value = json_set(value, '$.previews', json('false'))
WHERE service = 'deezer' AND key = 'settings';

-- The next sync must fetch these playlists again, to learn which are private.
UPDATE sync_state SET value = 'null' WHERE instr(key, 'listenbrainz:playlist/') = 1;
