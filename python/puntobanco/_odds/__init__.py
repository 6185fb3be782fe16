"""Bets, and their exact odds."""
