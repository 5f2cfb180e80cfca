"""The Follow-up page: whom to see this week, whom to watch, and the open plans."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QTabWidget

from engine.core.accounts import Right
from engine.core.messages import Progress
from engine.core.results import GoalProgress
from engine.reports.row_words import name_of, signs, why_now
from engine.reports.staff_lists import meeting_list_pdf
from engine.reports.support_words import goal_text, kind_text, progress_text
from engine.school.caseload import Caseload, OpenPlan, Week
from engine.school.causes import Due
from gui import theme
from gui.pages.caseload_page import FilteredCaseloadPage
from gui.pages.student.notes import write_note
from gui.pages.student.plans import edit_plan, new_plan, plan_for_several
from gui.session import Session
from gui.widgets.basics import STRETCH, Remark, button, column, empty_state, label, menu_button, row
from gui.widgets.inputs import NumberField
from gui.widgets.student_table import StudentTable
from gui.widgets.tables import Rows
from gui.words import _, language

PLANS_TAB = 3


class _DueRows(Rows):
    def __init__(self, session: Session) -> None:
        super().__init__([_("Name"), _("Group"), _("Why now"), _("Signs"), _("Last contact")])
        self._session = session

    def text(self, due: Due, column: int) -> str:
        wording, contact = self._session.wording, due.background.contact
        cells: tuple[Callable[[], str], ...] = (
            lambda: name_of(due.row, wording),
            lambda: due.row.group,
            lambda: why_now(due, wording),
            lambda: signs(due, wording),
            lambda: language().date(contact.date, "medium") if contact else "–",
        )
        return cells[column]()


class _PlanRows(Rows):
    def __init__(self, session: Session) -> None:
        super().__init__([_("Name"), _("Support"), _("Goal"), _("Owner"), _("Review on")])
        self._session = session
        self.progress: dict[int, GoalProgress] = {}

    def text(self, entry: OpenPlan, column: int) -> str:
        wording, plan = self._session.wording, entry.plan
        support = " · ".join(filter(None, [plan.kind and kind_text(plan.kind, wording), plan.action]))
        goal = goal_text(plan.goal, wording) if plan.goal else ""
        if plan.goal and plan.id in self.progress:
            goal += f"\N{LINE SEPARATOR}{progress_text(plan.goal, self.progress[plan.id], wording)}"
        return (name_of(entry.row, wording), support, goal, plan.owner, language().date(plan.review, "medium"))[column]


class FollowUpPage(FilteredCaseloadPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._week = Week([], [], [], 0, [])
        self._summary, self._nobody = label(role="muted"), Remark("notice")
        self._plans = _PlanRows(session)
        self._tables = [
            StudentTable(name, _DueRows(session), [130, 50, 170, 220, 110], {0: 2, 2: 1, 3: 4})
            for name in (_("See this week"), _("Waiting"), _("Watch list"))
        ]
        self._tables.append(
            StudentTable(_("Open plans"), self._plans, [130, 150, 300, 100, 110], {0: 1, 1: 3, 2: 2}, 3)
        )
        self.tabs = QTabWidget()
        for table in self._tables:
            table.opened.connect(self._open)
            table.selectionModel().currentChanged.connect(self._offer_actions)
            self.tabs.addTab(table, "")
        self.tabs.currentChanged.connect(self._show_tab)
        may = session.may
        capacity = NumberField(_("Students a week"), session.school.settings.capacity, 1, 500)
        capacity.valueChanged.connect(lambda value: session.change_settings(capacity=int(value)))
        capacity.setEnabled(may(Right.MANAGE))
        self._actions = [
            button(_("Mark as seen…"), self._mark_seen, "primary", "check"),
            *([button(_("Plan…"), self._plan, glyph="pencil")] if may(Right.COUNSEL) else []),
            button(_("Open the student"), self._open, glyph="arrow-right"),
        ]
        more: dict[str, Callable[[], object]] = {_("Meeting list…"): self._print}
        if may(Right.MANAGE):
            more[_("Report on whether support worked…")] = self._print_support_report
        if may(Right.COUNSEL):
            more[_("One plan for several students…")] = self._plan_for_several
        title = column(label(_("Follow-up"), "title"), self._summary, gap=2)
        heading = row((title, 1), self.group, self.owner, menu_button(_("More"), more), gap=theme.SMALL)
        footer = row(*self._actions, STRETCH, label(_("Students a week"), "muted", wrap=False), capacity)
        importing = button(_("Import a class list"), lambda: session.go("import"), "primary", "upload")
        advice = _("Once there are students, this page says whom to see each week.")
        empty = empty_state("calendar-check", _("Start with a class list"), advice, importing)
        self.lay_out(column(heading, self._nobody, (self.tabs, 1), footer), self._tables[0], empty)

    def prepare(self, caseload: Caseload) -> None:
        caseload.week(0)

    def note_changes(self) -> None:
        self._load_progress()

    def show_caseload(self) -> None:
        capacity = self.session.school.settings.capacity
        self._week = week = self.caseload.week(capacity, self.group.value(), self.owner.value())
        lists: list[list[Any]] = [week.due, week.waiting, week.watched, week.open_plans]
        for at, (table, rows) in enumerate(zip(self._tables, lists, strict=True)):
            was_empty = not table.rows.rows
            table.show_rows(rows)
            if was_empty:
                table.selectRow(0)
            self.tabs.setTabText(at, f"{table.accessibleName()} ({language().number(len(rows))})")
        reached = _("Reached since Monday: {count}", count=week.reached)
        self._summary.setText(reached if self.loaded else _("Loading…"))
        done = (
            _("This week is full. The next students are under Waiting.")
            if week.waiting
            else _("Nobody needs to be seen now.")
        )
        self._nobody.say(done if self.loaded and not week.due else "")
        self._fit_table()

    @property
    def _table(self) -> StudentTable:
        return self._tables[self.tabs.currentIndex()]

    def _show_tab(self) -> None:
        self._fit_table()
        self._load_progress()

    def _fit_table(self) -> None:
        self._table.make_room(0, [each.row.name for each in self._table.rows.rows], lines=2)
        if self.tabs.currentIndex() != PLANS_TAB:
            self._table.make_room(1, self.caseload.present.groups, lines=2)
        self._offer_actions()

    def _load_progress(self) -> None:
        def show(progress: dict[int, GoalProgress]) -> None:
            self._plans.progress = progress
            self._tables[PLANS_TAB].viewport().update()

        support, term, today = self.session.school.support, self.caseload.term, self.caseload.today
        if self.tabs.currentIndex() == PLANS_TAB:
            students = {each.student for each in self.caseload.open_plans() if each.plan.goal}
            self.session.tasks.load(self._plans, lambda _p: support.progress(students, term, today), show)

    def _offer_actions(self) -> None:
        for action in self._actions:
            action.setEnabled(self._table.current() is not None)

    def _mark_seen(self) -> None:
        chosen = self._table.current()
        write_note(self.session, chosen.student, name_of(chosen.row, self.session.wording), "student")

    def _plan(self) -> None:
        """Reviews the plan in view, or the student's open one that is due first, or starts one."""
        chosen = self._table.current()
        plans = [chosen.plan] if isinstance(chosen, OpenPlan) else chosen.background.plans
        if plans:
            plan = min(plans, key=lambda each: each.review)
            edit_plan(self.session, chosen.student, name_of(chosen.row, self.session.wording), plan)
        else:
            new_plan(self.session, chosen.student)

    def _plan_for_several(self) -> None:
        week = self._week
        plan_for_several(self.session, [due.row for due in week.due + week.waiting + week.watched])

    def _open(self) -> None:
        listed = list(dict.fromkeys(each.student for each in self._table.rows.rows))
        self.session.go("student", (self._table.current().student, listed))

    def _print_support_report(self) -> None:
        school, term, today, wording = (
            self.session.school,
            self.caseload.term,
            self.caseload.today,
            self.session.wording,
        )

        def make(progress: Progress) -> bytes:
            from engine.reports.support_report import support_report_pdf

            return support_report_pdf(school.support.of_year(term, today, progress), today, wording)

        self.session.preview(_("Support report"), make)

    def _print(self) -> None:
        school, term, week, wording = self.session.school, self.caseload.term, self._week, self.session.wording
        detail = " · ".join(filter(None, [self.group.value(), self.owner.value()]))
        students = [due.student for due in week.due]

        def make(_progress: Progress) -> bytes:
            return meeting_list_pdf(week, school.cases(term, students), wording, detail)

        self.session.preview(_("Meeting list"), make, students)
