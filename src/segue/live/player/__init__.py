"""The web player's state. The page only shows it, and says what the listener did."""
