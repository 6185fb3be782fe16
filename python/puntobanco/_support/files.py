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
    partial = _partial(target)
    try:
        with partial.open("xb") as file:
            if os.name == "posix":  # the only mode of Windows is read-only, and such a file could not be removed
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
            raise _naming(path, error) from None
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
    target = path.resolve()
    try:  # by trying, since os.access does not read the permissions of Windows
        (probe := _partial(target)).touch(exist_ok=False)
        with suppress(OSError):
            probe.unlink()
        if os.name == "nt" and target.is_file():
            target.open("r+b").close()
    except OSError as error:
        raise _naming(path, error) from None


def _partial(target: Path) -> Path:
    return target.with_name(f".{target.name[:60]}.{os.urandom(4).hex()}.partial")


def _naming(path: Path, error: OSError) -> OSError:
    """The error, of the file that the user named."""
    if os.name == "nt" and isinstance(error, PermissionError) and os.path.isfile(path):
        return OSError(error.errno, f"{error.strerror}. Is it open in another program, or read-only?", str(path))
    return OSError(error.errno, error.strerror, str(path))
