"""`rumbo train` without outcomes: the psycho-academic network on its own label, and the behaviour classes."""

from argparse import Namespace

from msgspec.structs import replace

from engine.cli.console import LANGUAGE, note, show_progress
from engine.cli.problems import note_problems
from engine.cli.train_files import headers_of, key_of, later_meanings, own_column, print_lines
from engine.core.fields import is_mark
from engine.core.files import write_whole
from engine.core.messages import RumboError, message, part_of
from engine.core.roster import Texts, is_known
from engine.core.scales import Scale
from engine.features.state.states import term_states
from engine.importing.reading import Choices, Reading, read_files
from engine.reports.network_words import class_summary, strain_summary
from engine.scoring.model_file import encode_model
from engine.scoring.sharing import for_export

READING, TRAINING = part_of(show_progress, 0, 0.1), part_of(show_progress, 0.1, 1)


def train_on_strain(arguments: Namespace) -> None:
    _refuse(arguments, "keep")
    reading = read_files([arguments.file], arguments.scale, Choices(), READING)
    ignore = {key_of(reading, name) for name in arguments.ignore}

    from engine.learning.networks.strain_training import train_strain

    model = train_strain(
        term_states(reading.facts, arguments.scale),
        arguments.scale,
        preset="paper" if arguments.method == "dnn-paper" else arguments.preset,
        ignore=ignore,
        meanings=later_meanings(reading, ignore),
        progress=TRAINING,
    )
    write_whole(arguments.out, encode_model(model))
    note_problems(reading)
    print_lines(strain_summary(model, LANGUAGE).lines())


def train_on_classes(arguments: Namespace) -> None:
    _refuse(arguments)
    if arguments.method != "default":
        raise RumboError("training_option_unused", option="--method")
    choices = Choices(meanings={arguments.classes: "own|text"} if arguments.classes else {})
    reading = read_files([arguments.file], arguments.scale, choices, READING)
    roster = term_states(reading.facts, arguments.scale)
    if arguments.grid and arguments.scale is None and any(map(is_mark, roster.columns)):
        raise RumboError("scale_needed")
    label_keys = {key_of(reading, arguments.classes)} if arguments.classes else set()
    ignore, keep = ({key_of(reading, name) for name in names} for names in (arguments.ignore, arguments.keep))

    from engine.learning.networks.behaviour.training import train_classes

    model = train_classes(
        roster.without(label_keys),
        arguments.scale,
        labels=_labels(reading, arguments.classes, arguments.scale) if arguments.classes else None,
        preset=arguments.preset,
        ignore=ignore,
        keep=keep,
        headers=headers_of(reading),
        progress=TRAINING,
    )
    unread = {column.header: "ignore" for column in reading.columns if column.key in label_keys}
    # Only the label and what was ignored go unread later: the starter still needs the marks for the risk.
    write_whole(
        arguments.out, encode_model(for_export(replace(model, meanings=later_meanings(reading, ignore) | unread)))
    )
    note_problems(reading)
    print_lines(class_summary(model, LANGUAGE).lines())


def _labels(reading: Reading, header: str, scale: Scale | None) -> Texts:
    from engine.learning.networks.behaviour.labels import as_letters

    cells = own_column(reading, key_of(reading, header), scale)
    letters = as_letters(cells)
    filled, understood = int(is_known(cells).sum()), int(is_known(letters).sum())
    if 2 * understood < filled:
        raise RumboError("classes_not_letters", column=header)
    if understood < filled:
        note(LANGUAGE.say(message("classes_cells_unread", count=filled - understood, column=header)))
    return letters


def _refuse(arguments: Namespace, *more: str) -> None:
    """These options are about leavers, and would otherwise be dropped without a word."""
    for option in ("left", "against", "capacity", "catch", "card", *more):
        if getattr(arguments, option) not in (None, []):
            raise RumboError("training_option_unused", option=f"--{option}")
