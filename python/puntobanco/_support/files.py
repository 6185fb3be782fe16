"""Writing a file so that it appears only when whole."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block succeeds. If not, `path` stays as it was."""
    target = path.resolve()  # write through a symbolic link, not over it
    if target.exists() and not target.is_file():
        raise OSError(errno.EINVAL, "Not an ordinary file", str(path))
    partial = target.with_name(f".{target.name[:60]}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("xb") as file:
            with suppress(OSError):  # there may be no target yet, and CIFS and WSL may refuse chmod
                shutil.copymode(target, partial)
            yield file
            file.flush()
            try:
                os.fsync(file.fileno())
            except OSError as error:
                if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # which say that the file system has no fsync
                    raise
        _rename(partial, target)
    except OSError as error:
        if error.errno is not None and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def _rename(partial: Path, target: Path) -> Path:
    """Windows refuses for as long as a virus scanner or an indexer has either file open."""
    for attempt in range(8):
        with suppress(PermissionError):
            return partial.replace(target)
        time.sleep(0.01 * 2**attempt)
    return partial.replace(target)


def check_writable(path: Path) -> None:
    """So that a long run does not end in an error that was there to be seen at its start."""
    if path.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    if not os.access(folder := path.resolve().parent, os.W_OK):
        cause = errno.EACCES if folder.exists() else errno.ENOENT
        raise OSError(cause, os.strerror(cause), str(path))
