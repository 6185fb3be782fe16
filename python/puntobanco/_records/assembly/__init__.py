"""The last step of reading: rows become columns of codes, which are sorted and gathered into `Records`."""
