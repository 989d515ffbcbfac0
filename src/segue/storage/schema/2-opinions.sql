-- Likes and bans are few among a listener's events, and are asked for often.
CREATE INDEX events_opinions ON events (listener, kind, time) WHERE kind = 'liked' OR kind = 'banned';
