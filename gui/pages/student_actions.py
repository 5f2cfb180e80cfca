"""What several pages can do with students: report on them, add one, override a result."""

from collections.abc import Callable, Sequence

from engine.messages import Progress, RumboError
from engine.results import Case
from gui.session import Session
from gui.widgets.basics import label, row
from gui.widgets.dialogs import Dialog, ask_for_folder
from gui.widgets.inputs import Choice, captioned, text_field
from gui.widgets.term_picker import TermPicker
from gui.words import _, plural


def preview_reports(session: Session, students: Sequence[int]) -> None:
    from engine.reports.student_report import file_names, report_pdf, save_each
    from gui.widgets.preview import preview

    term, wording, window = session.term, session.wording, session.window

    def cases() -> list[Case]:
        return session.school.cases(term, students)

    def one_file(progress: Progress) -> bytes:
        return report_pdf(cases(), wording, progress)

    def a_file_each() -> None:
        if folder := ask_for_folder(window, _("Choose a folder for the reports")):
            saved = plural(
                "Saved {count} report in {path}", "Saved {count} reports in {path}", len(students), path=str(folder)
            )
            session.tasks.run(
                _("Saving…"),
                lambda progress: save_each(cases(), wording, folder, progress),
                lambda _r: window.toast.say(saved),
            )

    if len(students) == 1:
        preview(window, _("Student report"), one_file, file_names(cases())[0])
    else:
        preview(window, _("Student reports"), one_file, extras=[(_("Save a file each…"), a_file_each)])


def add_student(session: Session, then: Callable[[int], object]) -> None:
    name, code, group = text_field(_("Name")), text_field(_("Student ID")), text_field(_("Group"))
    when = TermPicker(session.term)

    def add() -> None:
        term, typed = when.term(), {"student_id": code.text(), "name": name.text(), "group": group.text()}
        if not (typed["student_id"] + typed["name"]).strip():
            raise RumboError("student_needs_name")

        def show(student: int) -> None:
            session.term = term
            then(student)

        session.change(_("Saving…"), lambda _p: session.school.add_student(term, **typed), show)

    hint = label(_("Give the ID that your class lists use, so that a later import finds this student."), "small")
    fields = (captioned(name), row(captioned(code), captioned(group)), hint, when)
    Dialog(session.window, _("Add a student"), *fields, verb=_("Add"), act=add).open()


def override_risk(session: Session, student: int, case: Case) -> None:
    wording, term = session.wording, session.term
    options = [(risk, wording.code("risk", risk)) for risk in ("high", "low")]
    model = (None, _("As the model says: {risk}", risk=wording.code("risk", case.result.risk).lower()))
    risk = Choice(
        _("Risk"), [*options, model], case.risk if case.override else "low" if case.risk == "high" else "high"
    )
    reason = text_field(_("Reason"), case.override.reason if case.override else "")

    def decide() -> None:
        chosen, why = risk.value(), reason.text()
        if chosen and not why.strip():
            raise RumboError("override_needs_reason")
        session.change(_("Saving…"), lambda _p: session.school.override(student, term, chosen, why))

    advice = label(_("You know this student better than a model does. Your decision holds for this term."))
    fields = (advice, captioned(risk), captioned(reason, _("It is printed on the staff report, with your name.")))
    Dialog(session.window, _("Change the risk"), *fields, verb=_("Change"), act=decide).open()
