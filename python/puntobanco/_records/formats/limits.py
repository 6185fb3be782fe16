"""The largest input that is read. Each limit stops a small, packed file from filling the memory."""

MAX_BYTES = 10**9  # in a file, and in a workbook once it is unpacked
MAX_ROWS = 5 * 10**7  # in Parquet or a data frame
MAX_CELLS = 5 * 10**7  # in those columns of Parquet or a data frame that are read as text
