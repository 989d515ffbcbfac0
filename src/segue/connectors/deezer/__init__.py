"""Deezer: public playlists, favourites, history and previews."""
