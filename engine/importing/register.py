"""A daily register: a column or a row for each day, with a letter for present or absent."""

from collections.abc import Sequence

from engine.importing.cells import Cells
from engine.importing.numbers import folded, is_blank
from engine.importing.vocabulary import VALUES

_PRESENT, _ABSENT = (frozenset(VALUES["register"][name]) for name in ("present", "absent"))
# "A" is absent (ausente) beside P, and present (asistió) beside F.
PRESENCE = {
    unit: dict.fromkeys(_PRESENT, 1.0) | dict.fromkeys(_ABSENT, 0.0) | {"a": a}
    for unit, a in (("a_absent", 0.0), ("a_present", 1.0))
}


def register_unit(days: Sequence[Cells], fewest_days: int = 3) -> str | None:
    """None unless the letters make plain both that it is a register and what A means."""
    if len(days) < fewest_days:
        return None
    letters = {folded(cell) for cells in days for cell in cells.values[:20] if not is_blank(cell)}
    unit = "a_absent" if letters & {"p", "present", "presente"} else "a_present" if letters == {"a", "f"} else None
    if unit is None:
        return None
    known = sum(cells.share(lambda cell: folded(cell) in PRESENCE[unit] or is_blank(cell)) for cells in days)
    return unit if known >= 0.9 * len(days) else None
