"""The recovery key on paper."""

import datetime

from engine.language import Language
from engine.reports import pdf
from engine.settings import Settings


def recovery_sheet(key: str, settings: Settings, language: Language) -> bytes:
    _ = language.text
    paragraphs = [
        _("This key opens all of the school's student data in Rumbo. Keep it locked away, apart from the computer."),
        _("If the passphrase is forgotten, open Rumbo, choose “Forgot it?” and type this key."),
        _("Nobody else has a copy. Without the passphrase or this key, the data cannot be opened."),
    ]
    data = {
        "paper": settings.paper,
        "language": language.code,
        "school": settings.school,
        "title": _("Recovery key"),
        "date": language.date(datetime.date.today()),
        "key": key,
        "paragraphs": paragraphs,
    }
    return pdf.render("recovery_sheet.typ", data)
