"""The audit: whether recorded shoes were dealt correctly and fairly."""
