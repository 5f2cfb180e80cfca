"""The staff's language. Every visible string passes through here."""

from typing import Any

from engine.language import Language
from engine.messages import Message

_language = Language()


def language() -> Language:
    return _language


def use_language(chosen: Language) -> None:
    """Widgets that are built from now on use it."""
    global _language
    _language = chosen


def _(english: str, /, **values: Any) -> str:
    return _language.text(english, **values)


def plural(one: str, many: str, /, count: float, **values: Any) -> str:
    return _language.plural(one, many, count, **values)


def say(message: Message) -> str:
    return _language.say(message)
