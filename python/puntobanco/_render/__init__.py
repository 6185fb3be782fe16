"""The document that every result gives, and its renderers: text, HTML, data frame and JSON."""
