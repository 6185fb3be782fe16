"""The Monte Carlo studies: `simulate`, `count`, `perfect_play`, `streaks` and `track`."""
