"""The second step of reading: finding the titles, the header and the meaning of each column, as a `RowSchema`."""
