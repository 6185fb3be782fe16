"""Betting systems and streaks."""
