"""Find playlists by the artists or tracks in them."""
