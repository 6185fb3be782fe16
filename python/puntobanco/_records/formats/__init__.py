"""The first step of reading: each kind of file, and a data frame, becomes numbered rows of text."""
