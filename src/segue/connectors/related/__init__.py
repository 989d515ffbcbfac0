"""Related artists for the music that the user owns, from a service that knows them."""
