"""The Histories tab of the Overview."""

from PySide6.QtWidgets import QWidget

from gui.session import Session


def view(session: Session, group: str | None) -> QWidget:
    return QWidget()
