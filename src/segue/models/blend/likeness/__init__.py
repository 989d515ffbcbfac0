"""What tracks are, rather than what they followed. It leads where playlists say little."""
