"""Shuffle tracking."""
