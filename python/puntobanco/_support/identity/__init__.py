"""Whether two runs are of the same user code, here or on another machine."""
