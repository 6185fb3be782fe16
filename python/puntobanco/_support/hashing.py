"""The one hash function, for checksums and identities."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hashlib import _Hash


def sha256(data: bytes | memoryview = b"") -> "_Hash":
    """A SHA-256 hash object, as hashlib makes it."""
    import hashlib  # which loads OpenSSL, and most runs hash nothing

    return hashlib.sha256(data)
