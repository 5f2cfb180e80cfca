"""`rumbo train`: a model from a file that says who left."""

from argparse import Namespace

from msgspec.structs import replace

from engine.cli.console import LANGUAGE, note, show_progress
from engine.evaluation.thresholds import BestF1, Capacity, Catch, Rule
from engine.fields import is_identity, is_protected
from engine.files import write_whole
from engine.importing.findings import Column
from engine.importing.reading import Choices, Reading, read_files
from engine.messages import RumboError, part_of
from engine.methods.inputs import spelling
from engine.methods.model_file import encode_model, load_model
from engine.methods.trained import TrainedModel, is_place
from engine.reports.model_card import card_content, model_card_pdf
from engine.roster import Roster
from engine.training.outcomes import left_from_column

PROBLEMS_SHOWN = 20
HEADERS_SHOWN = 15


def run(arguments: Namespace) -> None:
    _check_outputs(arguments)
    if arguments.history:
        from engine.cli.train_history import train_history

        train_history(arguments, _rule(arguments))
        return
    if not (arguments.outcome and arguments.left):
        raise RumboError("training_needs_target")
    rule = _rule(arguments)
    active = load_model(arguments.against) if arguments.against else None
    # The model in use must find its columns, but what it ignored is open to the new one.
    pinned = {header: meaning for header, meaning in active.meanings.items() if meaning != "ignore"} if active else {}
    choices = Choices(meanings={**pinned, arguments.outcome: "own|text"})
    reading = read_files([arguments.file], arguments.scale, choices, part_of(show_progress, 0, 0.2))
    outcome = _column(reading, arguments.outcome)
    columns = dict(reading.roster.columns)
    cells = columns.pop(outcome.key or "", reading.roster.texts(""))
    left = left_from_column(cells, arguments.outcome, arguments.left)
    ignore, keep = (
        {_column(reading, name).key or "" for name in names} for names in (arguments.ignore, arguments.keep)
    )

    from engine.training.pipeline import train  # slow to import, so a mistyped option is refused first

    model = train(
        Roster(reading.roster.size, columns),
        left,
        arguments.scale,
        active=active,
        method=arguments.method,
        rule=rule,
        ignore=ignore,
        keep=keep,
        headers={column.key: column.header for column in reading.columns if column.key},
        progress=part_of(show_progress, 0.2, 1),
    )
    leaks = {entry.key for entry in model.card.left_out if entry.why.startswith("outcome")}
    model = replace(model, meanings=_meanings(reading, {outcome.key or "", *ignore, *leaks}))
    write_whole(arguments.out, encode_model(model))
    if arguments.card:
        write_whole(arguments.card, model_card_pdf(model, LANGUAGE, arguments.paper, arguments.school))
    for problem in reading.problems[:PROBLEMS_SHOWN]:
        note(f"{LANGUAGE.say(problem.where)}: {LANGUAGE.say(problem.message)}")
    if (unshown := len(reading.problems) - PROBLEMS_SHOWN) > 0:
        note(LANGUAGE.text("{count} more problems; `rumbo read` lists them.", count=unshown))
    _print_summary(model)


def _check_outputs(arguments: Namespace) -> None:
    for output in filter(None, (arguments.out, arguments.card)):
        if output.resolve() == arguments.file.resolve():
            raise RumboError("output_is_input", path=str(output))
        if not output.parent.is_dir():
            raise RumboError("folder_missing", path=str(output))
    if arguments.card and arguments.card.resolve() == arguments.out.resolve():
        raise RumboError("training_outputs_same")


def _rule(arguments: Namespace) -> Rule:
    if arguments.capacity is not None:
        return Capacity(arguments.capacity)
    return BestF1() if arguments.catch is None else Catch(arguments.catch / 100)


def _column(reading: Reading, header: str) -> Column:
    for same in (str, spelling):
        for column in reading.columns:
            if same(column.header) == same(header):
                return column
    headers = [column.header for column in reading.columns[:HEADERS_SHOWN]]
    raise RumboError("training_column_absent", column=header, headers=headers)


def _meanings(reading: Reading, unused: set[str]) -> dict[str, str]:
    """A later file is read without the unused columns, so that nothing is worked out from them."""
    dropped = {key for key in unused if not (is_identity(key) or is_place(key) or is_protected(key))}
    return reading.meanings | {column.header: "ignore" for column in reading.columns if column.key in dropped}


def _print_summary(model: TrainedModel) -> None:
    content = card_content(model, LANGUAGE)
    lines = [content.verdict, *content.notices, *(figure.sentence for figure in content.figures), content.threshold]
    lines += [row.sentence for row in content.comparison[1:]]
    lines += [*content.testing, content.influences, *content.left_out, content.made_by]
    for line in lines:
        print("".join(filter(str.isprintable, line)))  # a control character in a header must not reach the terminal
