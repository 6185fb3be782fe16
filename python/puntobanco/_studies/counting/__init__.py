"""Card counting and perfect play."""
