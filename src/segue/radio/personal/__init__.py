"""One listener laid over a shared model: their profile, habits, feedback and bans."""
