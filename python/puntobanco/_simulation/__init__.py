"""`simulate`, its result and its checkpoints."""
