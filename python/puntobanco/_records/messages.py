"""Keeping a `Message` inside `Records`, and making one safe to print.

Users know a note as a `str`, and a pickle must name no private class. So `Records` holds each message as its text, and
beside it holds the message's parts as tuples, from which the `Message` is made again.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from puntobanco._support.errors import Argument, Message
from puntobanco._support.text import printable

# Each part is text, or an argument's name and value.
PackedMessage: TypeAlias = tuple[str | tuple[str, object], ...]


def packed(messages: Iterable[str | Message]) -> list[PackedMessage]:
    """The parts of those messages that suggest an argument. The text of any other message is all there is to it."""
    kept = []
    for message in messages:
        if isinstance(message, Message) and any(isinstance(part, Argument) for part in message.parts):
            kept.append(tuple(part if isinstance(part, str) else (part.name, part.value) for part in message.parts))
    return kept


def restored(texts: Iterable[str], kept: Sequence[PackedMessage]) -> list[Message]:
    """The message that each text was written from, if it is among those kept, and otherwise the plain text."""
    by_text = {str(message): message for message in map(_unpacked, kept)}
    return [by_text.get(text, Message(text)) for text in texts]


def _unpacked(parts: PackedMessage) -> Message:
    return Message(*(part if isinstance(part, str) else Argument(*part) for part in parts))


def printable_message(message: Message) -> Message:
    """The message with every character that a terminal would obey written as its escape.

    An argument that holds such a character becomes text, since only Python would read the escape rightly.
    """
    parts: list[str | Argument] = []
    for part in message.parts:
        safe_text = printable(str(part))
        parts.append(part if safe_text == str(part) else safe_text)
    return Message(*parts)
