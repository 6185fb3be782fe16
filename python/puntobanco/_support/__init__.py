"""Small helpers that know nothing of baccarat."""
