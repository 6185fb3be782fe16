"""The studies of dealt shoes: simulate, count, perfect play, streaks and track.

Each has the same three parts. Its question and totals are dataclasses, as `_run/totals.py` describes. Its `Study` works
out figures from those totals. Its function checks the arguments, and hands `run_job` a job that studies one batch.
streaks.py is the smallest, and the one to copy.
"""
