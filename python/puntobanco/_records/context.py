"""What one call of `read` was told about a file, and what it has learnt of the file so far."""

from dataclasses import dataclass, field

from puntobanco._game.rules import Rules
from puntobanco._support.arguments import shown
from puntobanco._support.errors import Argument, BadValueError, Message, message_of

from .cells.column_names import ColumnNames
from .cells.winners import WinnerReader
from .messages import printable_message
from .refusals import RecordError, Unreadable, sentences
from .rows import Row

_OFFER_TO_SKIP = Message(
    "If the row is not a coup, ", Argument("skip_other_rows", True), " skips such rows and lists them"
)


@dataclass
class ReadContext:
    """Every step of reading is given this. It reads the user's arguments here, and leaves its notes here."""

    source: str  # how a message names the file or the data frame

    # These come from the arguments of `read`.
    winners: WinnerReader
    column_names: ColumnNames
    numbered: bool | None
    skip_other_rows: bool
    decimal: str | None

    # These are filled in as the file is read.
    encoding: str | None = None  # None unless the file is text
    rules: Rules | None = None  # None unless the file states them
    seed: int | None = None  # None unless the file states it
    row_noun: str = "line"  # what messages call a row: "line" in a file, "record" in JSON, "row" in a data frame
    list_paths: set[str] = field(default_factory=set)  # the paths of JSON's lists of coups, such as "shoes.rounds."
    notes: list[str | Message] = field(default_factory=list)
    guesses: dict[str, Message] = field(default_factory=dict)  # guesses that may be wrong, by the argument to pass
    # This remedy is added to any refusal that suggests neither `columns` nor a data frame. A reader sets it if the
    # file's format may itself be why its rows make no sense.
    last_resort: str = ""

    @property
    def is_json(self) -> bool:
        return self.row_noun == "record"

    @property
    def rows_are_lines(self) -> bool:
        """Whether a row's number is that of a line in the file, as it is not in JSON or a data frame."""
        return self.row_noun == "line"

    def note_line(self, line: int, predicate: str) -> None:
        """Adds a note that reads "line 7 " and then the predicate."""
        self.notes.append(f"{self.row_noun} {line} {predicate}")

    def skip(self, row: Row, taken_for: str) -> None:
        """Notes that a row is not read because it was taken for something else, such as "a title"."""
        line, cells = row
        text = " ".join(cell for cell in cells if cell)
        self.note_line(line, f"is skipped as {taken_for}: {shown(text)}")

    def skip_or_refuse(self, row: Row, error: Unreadable, may_be_no_coup: bool) -> None:
        """Skips a row that cannot be read if it may be no coup and the user allowed that, and otherwise refuses it."""
        line, _ = row
        if not may_be_no_coup:
            raise error.at_line(line) from None
        if not self.skip_other_rows:
            raise error.at_line(line, _OFFER_TO_SKIP) from None
        self.skip(row, "no coup")

    def located(self, subject: str, error: RecordError) -> Message:
        """The error's whole message after a subject and the line, as in "shoes.csv, line 7: the row has no winner"."""
        return printable_message(Message(self._opening(subject, error), message_of(error)))

    def for_the_user(self, error: RecordError) -> BadValueError:
        """The error that `read` raises. It names the file, and any guess that may be the true cause."""
        cause = Message(self._opening(self.source, error), error.cause_message)
        remedy = error.remedy_message
        guesses = Message(*(Message(" (", guess, ")") for guess in self.guesses.values()))
        if remedy:
            remedy = Message(remedy, guesses)
        else:
            cause = Message(cause, guesses)
        if not (error.suggests_columns or error.suggests_a_frame):
            remedy = sentences(remedy, self.last_resort)
        return BadValueError(printable_message(cause), argument=error.argument, remedy=printable_message(remedy))

    def _opening(self, subject: str, error: RecordError) -> str:
        if error.line:
            return f"{subject}, {self.row_noun} {error.line}: "
        return f"{subject}: "
