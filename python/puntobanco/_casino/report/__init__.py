"""The report: what a table earns, and how exposed it is."""
