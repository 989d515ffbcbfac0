"""What a track is: identity, artist credits, versions, and matching by name."""
