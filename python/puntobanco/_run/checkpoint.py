"""A run's checkpoint: a file that holds the study so far, with a checksum. docs/formats.md describes it."""

import hashlib
import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from puntobanco._support.errors import BadValueError, Error, in_context, with_more_remedy
from puntobanco._support.files import write_whole
from puntobanco._support.stored_json import MAX_CHARACTERS, check_format, field, parse

from .engines import Shoes
from .study import S, from_saved_form, together

_FORMAT = "puntobanco-checkpoint"
_VERSION = 1
_SHORTEST_PAUSE = 0.8  # seconds between saves; a little under a batch's time, so that every batch is saved
_LONGEST_PAUSE = 30


@dataclass(frozen=True)
class _FileStamp:
    """Enough about a file to tell that someone has written it since."""

    inode: int
    size: int
    modified: int


class Checkpoint(Generic[S]):
    """Loads and saves one run's checkpoint. It never overwrites a file that belongs to another run."""

    def __init__(self, path: Path, empty_study: S, shoes: Shoes) -> None:
        """`empty_study` is the run's study of no shoes, and `shoes` are all that the run is to cover."""
        self._path = path
        self._empty_study = empty_study
        self._shoes = shoes
        self._unsaved: S | None = None
        self._next_save = 0.0
        self._known_stamp = self._stamp()  # of the file as this run last found it or left it

    def resume(self, adopt_seed: bool) -> tuple[Shoes, S]:
        """The run's shoes, and the study of those that are done. With `adopt_seed`, the shoes take the file's seed."""
        if self._known_stamp is None:
            return self._shoes, self._empty_study
        saved = self._load(adopt_seed)
        last_range = saved.ranges[-1]
        shoes_reached = last_range.first_shoe + last_range.shoes - self._shoes.first
        if shoes_reached > self._shoes.size:
            raise self._refusal(
                BadValueError(f"it already holds {shoes_reached} shoes, which is more than shoes={self._shoes.size}")
            )
        return self._shoes, saved

    def save_if_due(self, study: S) -> None:
        """Takes the run's latest total, and saves it if a save is due."""
        self._unsaved = study
        if time.monotonic() >= self._next_save:
            self.flush()

    def flush(self) -> None:
        """Saves the latest total, if that has not been done."""
        if self._unsaved is None:
            return
        start = time.monotonic()
        was_written = self._save(self._unsaved)
        self._unsaved = None
        if was_written:
            self._known_stamp = self._stamp()
            # A slow disk or a large study is saved less often, so that saving takes about 1% of the time.
            pause = 100 * (time.monotonic() - start)
            self._next_save = time.monotonic() + min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)

    def _save(self, study: S) -> bool:
        """Returns False, and writes nothing, if another process that does the same run has saved at least as much."""
        content = _content_of(study.to_json())
        if self._known_stamp is None and self._create(content):
            return True
        if self._stamp() not in (self._known_stamp, None):
            # Another process has written here. Loading its file refuses one of another question or other shoes.
            theirs = self._load(adopt_seed=False)
            if theirs.shoes >= study.shoes:
                return False
        write_whole(self._path, content)
        return True

    def _create(self, content: bytes) -> bool:
        """Writes the file only if there is none, so that of two runs that start together, one finds the other's."""
        draft = self._path.with_name(f".{os.urandom(4).hex()}.partial")
        try:
            write_whole(draft, content)
            os.link(draft, self._path)  # Unlike a rename, this fails if the name is taken.
        except OSError:  # The file exists, or the file system has no links.
            return False
        finally:
            with suppress(OSError):  # There may be no draft, or a virus scanner may have it open.
                draft.unlink()
        return True

    def _stamp(self) -> _FileStamp | None:
        if not self._path.exists():
            return None
        status = self._path.stat()
        return _FileStamp(status.st_ino, status.st_size, status.st_mtime_ns)

    def _load(self, adopt_seed: bool) -> S:
        """The study in the file, if it is of this run's question, seed and first shoe."""
        try:
            study = self._read_study()
            if adopt_seed:
                self._shoes = self._shoes._replace(seed=study.ranges[0].seed)
            if study.seed != self._shoes.seed:
                raise BadValueError(f"its seed is {study.seed}, not {self._shoes.seed}")
            if study.first_shoe != self._shoes.first:
                raise BadValueError(f"its first_shoe is {study.first_shoe}, not {self._shoes.first}")
        except ValueError as error:
            raise self._refusal(error) from None
        return study

    def _read_study(self) -> S:
        if not self._path.is_file() or self._path.stat().st_size > MAX_CHARACTERS:
            raise BadValueError("it is not an ordinary file of up to 2 GiB")
        stored = parse(self._path.read_bytes())
        check_format(stored, _FORMAT, _VERSION)
        checksum = field(stored, "sha256", str)
        stored_study = field(stored, "result", dict)
        if checksum != _checksum(stored_study):
            raise BadValueError("it is damaged, since its checksum does not match")
        # Adding it to the empty study refuses one of other rules or of another question.
        return together(self._empty_study, from_saved_form(type(self._empty_study), stored_study))

    def _refusal(self, reason: ValueError) -> Error:
        error = reason if isinstance(reason, Error) else BadValueError(str(reason))
        error.argument = "checkpoint"
        in_context(f"cannot resume from the checkpoint {str(self._path)!r}: ", error)
        return with_more_remedy(error, "The file is untouched. To start a new run, name a different file.")


def _content_of(study_json: str) -> bytes:
    stored_study = json.loads(study_json)
    stored = {"format": _FORMAT, "version": _VERSION, "sha256": _checksum(stored_study), "result": stored_study}
    return json.dumps(stored).encode()


def _checksum(stored_study: object) -> str:
    canonical = json.dumps(stored_study, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()
