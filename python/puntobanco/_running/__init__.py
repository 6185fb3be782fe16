"""Carrying out a long job: engines, threads, progress and executors."""
