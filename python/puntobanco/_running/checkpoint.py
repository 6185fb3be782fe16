"""A long run's progress on disk: a saved study, with a checksum."""

import hashlib
import json
import os
import time
from pathlib import Path
from typing import Generic

from .._engines.arguments import Shoes
from .._support.documents import MOST_CHARACTERS, check_format, field, parse
from .._support.files import replacing
from .study import S, together

FORMAT, VERSION = "puntobanco-checkpoint", 1
_EVERY = 0.8  # seconds; a little under a batch, so that each one is saved


class Checkpoint(Generic[S]):
    def __init__(self, path: Path, blank: S) -> None:
        """`blank` is the run's study of no shoes."""
        self._path, self._blank, self._due = path, blank, 0.0
        self._unsaved: S | None = None
        self._seen = self._signature()

    def resume(self, shoes: Shoes, seeded: bool) -> tuple[Shoes, S]:
        """The run's shoes, with the file's seed unless they were `seeded`; and what the file holds of them."""
        self._shoes = shoes
        if not self._seen:
            return shoes, self._blank
        saved = self._load(adopt_seed=not seeded)
        if (held := saved.ranges[-1].first_shoe + saved.ranges[-1].shoes - shoes.first) > shoes.size:
            raise self._refusal(f"it already holds {held} shoes, which is more than shoes={shoes.size}")
        saved._warn_of_doubts()
        return self._shoes, saved

    def note(self, study: S) -> None:
        self._unsaved = study
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        if (study := self._unsaved) is None:
            return
        start, saved = time.monotonic(), json.loads(study.to_json())
        content = json.dumps({"format": FORMAT, "version": VERSION, "sha256": _checksum(saved), "result": saved})
        if self._seen or not self._create(content.encode()):
            # If another run has written here, it must be of the same question and shoes.
            if self._signature() in (self._seen, None) or self._load().shoes < study.shoes:
                with replacing(self._path) as file:
                    file.write(content.encode())
            else:
                self._unsaved = None
                return
        self._seen, self._unsaved = self._signature(), None
        # A slow disk or a large study is saved less often, within reason, so that it stays near 1% of the time.
        self._due = time.monotonic() + min(max(_EVERY, 100 * (time.monotonic() - start)), 30)

    def _create(self, content: bytes) -> bool:
        """Only if there is no such file, so that of two runs that start together, one finds the other's."""
        draft = self._path.with_name(f".{os.urandom(4).hex()}.partial")
        try:
            with replacing(draft) as file:
                file.write(content)
            os.link(draft, self._path)
        except OSError:  # also where the file system has no links
            return False
        finally:
            draft.unlink(missing_ok=True)
        return True

    def _signature(self) -> tuple[int, ...] | None:
        found = self._path.stat() if self._path.exists() else None
        return found and (found.st_ino, found.st_size, found.st_mtime_ns)

    def _load(self, adopt_seed: bool = False) -> S:
        try:
            if not self._path.is_file() or self._path.stat().st_size > MOST_CHARACTERS:
                raise ValueError("it is not an ordinary file of up to 2 GiB")
            check_format(document := parse(self._path.read_bytes()), FORMAT, VERSION)
            if field(document, "sha256", str) != _checksum(saved := field(document, "result", dict)):
                raise ValueError("it is damaged, since its checksum does not match")
            study = together(self._blank, self._blank._from_document(saved))
            if adopt_seed:
                self._shoes = self._shoes._replace(seed=study.ranges[0].seed)
            if study.seed != self._shoes.seed:
                raise ValueError(f"its seed is {study.seed}, not {self._shoes.seed}")
            if study.first_shoe != self._shoes.first:
                raise ValueError(f"its first_shoe is {study.first_shoe}, not {self._shoes.first}")
        except ValueError as error:
            raise self._refusal(str(error)) from None
        return study

    def _refusal(self, cause: str) -> ValueError:
        return ValueError(
            f"cannot resume from the checkpoint {str(self._path)!r}: {cause.rstrip('.')}. "
            "The file is untouched. To start afresh, name another."
        )


def _checksum(document: object) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
