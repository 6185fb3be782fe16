"""`simulate`, and the `Result` that it returns."""
