"""Names that live in `conversion` and `history`."""

from .conversion import RecordsLike as RecordsLike, as_records as as_records
from .history import Label as Label, Records as Records
