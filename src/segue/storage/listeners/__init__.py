"""What is stored about each listener: tokens, events, bans and saved playlists."""
