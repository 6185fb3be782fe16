"""Card counting, perfect play, and the report that sets them side by side."""
