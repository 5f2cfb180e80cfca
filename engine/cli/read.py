"""`rumbo read`: what Rumbo understands of a file, as JSON."""

import argparse

import msgspec

from engine.cli.console import LANGUAGE, show_progress
from engine.features.derived import complete
from engine.importing.reading import Reading, read_files
from engine.scales import Scale

_ALWAYS_SHOWN = ("student_id", "name", "group", "average", "attendance")


def run(arguments: argparse.Namespace) -> None:
    reading = read_files([arguments.file], arguments.scale, progress=show_progress)
    print(as_json(reading, arguments.scale))


def as_json(reading: Reading, scale: Scale | None) -> str:
    roster = complete(reading.roster, scale)
    blank = dict.fromkeys([*_ALWAYS_SHOWN, *roster.columns])
    result = {
        "students": [blank | row for row in roster.rows()],
        "problems": [
            {"where": LANGUAGE.say(problem.where), "message": LANGUAGE.say(problem.message)}
            for problem in reading.problems
        ],
        "skipped": [LANGUAGE.say(address.where()) for address in reading.skipped],
        "columns": [{"header": column.header, "meaning": column.meaning} for column in reading.columns],
    }
    return msgspec.json.format(msgspec.json.encode(result)).decode()
