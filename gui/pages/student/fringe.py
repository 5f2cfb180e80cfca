"""A student's fringe image, beside a map of what the network looked at."""

from PySide6.QtWidgets import QWidget

from engine.school import StudentFile
from gui.session import Session


def fringe_card(session: Session, student: int, file: StudentFile) -> QWidget | None:
    return None
