"""ListenBrainz: listens, loved and hated tracks, and playlists."""
