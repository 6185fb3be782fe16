"""Compiling a user's strategy with Numba."""
