"""Checking a file's path, and writing a file so that it appears only when whole."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .arguments import shown, wrong_type, wrong_value
from .errors import FileError, file_error

_RENAME_RETRIES = 8


def file_path(name: str, value: object) -> Path:
    """Checks the argument `name`, which should be the path of a file."""
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(name, f"must be a file's path, not {shown(value)}")
    if not Path(value).name:
        raise wrong_value(name, f"must name a file, not {shown(value)}")
    return Path(value)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Opens a draft that takes the place of `path` if the block succeeds. If it fails, `path` stays as it was."""
    target = path.resolve()  # A symbolic link is written through, not replaced.
    if target.exists() and not target.is_file():
        raise file_error(errno.EINVAL, "Not an ordinary file", str(path))
    draft = _draft_path(target)
    try:
        with draft.open("xb") as file:
            _copy_permissions(target, draft)
            yield file
            _flush_to_disk(file)
        _rename(draft, target)
    except OSError as error:
        is_about_the_draft = error.errno is not None and error.filename in (None, str(draft))
        if is_about_the_draft:
            raise _as_error_of(path, error) from None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def check_writable(path: Path) -> None:
    """Raises OSError now if the file could not be written later, so that a long run is not lost at its end."""
    if path.is_dir():
        raise file_error(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    target = path.resolve()
    probe = _draft_path(target)
    # The only sure test is to try, since os.access does not read the permissions of Windows.
    try:
        probe.touch(exist_ok=False)
        with suppress(OSError):
            probe.unlink()
        if os.name == "nt" and target.is_file():
            target.open("r+b").close()
    except OSError as error:
        raise _as_error_of(path, error) from None


def _draft_path(target: Path) -> Path:
    """A hidden name beside the target. A rename is atomic only within one file system."""
    return target.with_name(f".{target.name[:60]}.{os.urandom(4).hex()}.partial")


def _copy_permissions(target: Path, draft: Path) -> None:
    if os.name != "posix":
        return  # The only mode that Windows has is read-only, and a read-only draft could not be removed.
    with suppress(OSError):  # There may be no target yet, and CIFS and WSL may refuse chmod.
        shutil.copymode(target, draft)


def _flush_to_disk(file: BinaryIO) -> None:
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # These two say that the file system has no fsync.
            raise


def _rename(draft: Path, target: Path) -> None:
    """Retries for a few seconds, since Windows refuses while a virus scanner or an indexer has either file open."""
    for attempt in range(_RENAME_RETRIES):
        try:
            draft.replace(target)
        except PermissionError:
            time.sleep(0.01 * 2**attempt)
        else:
            return
    draft.replace(target)


def _as_error_of(path: Path, error: OSError) -> FileError:
    """The same error, but about the file that the user named instead of our draft."""
    reason = error.strerror
    if os.name == "nt" and isinstance(error, PermissionError) and os.path.isfile(path):
        reason = f"{reason}. Is it open in another program, or read-only?"
    return file_error(error.errno, reason, str(path))
