"""Lists a file's problems on standard error, for every verb that goes on in spite of them."""

from engine.cli.console import LANGUAGE, note
from engine.importing.reading import Reading

MOST_SHOWN = 50


def note_problems(reading: Reading) -> None:
    for problem in reading.problems[:MOST_SHOWN]:
        note(f"{LANGUAGE.say(problem.where)}: {LANGUAGE.say(problem.message)}")
    if (unshown := len(reading.problems) - MOST_SHOWN) > 0:
        note(
            LANGUAGE.plural(
                "{count} more problem; `rumbo read` lists it.",
                "{count} more problems; `rumbo read` lists them.",
                unshown,
            )
        )
