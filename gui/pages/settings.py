"""The Settings page. Each change is kept as it is made."""

from typing import Any

import msgspec
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from engine import VERSION
from engine.messages import RumboError
from engine.reports.wording import NEXT_STEPS
from engine.settings import GridCutoffs
from gui.pages.entrance import NewPassphrase
from gui.session import Page, Session
from gui.widgets.basics import STRETCH, Slot, button, card, column, label, panel, row, scrolling
from gui.widgets.dialogs import Dialog
from gui.widgets.inputs import Choice, NumberField, captioned, text_field
from gui.widgets.scale_picker import ScalePicker
from gui.words import _


class SettingsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grading = Slot()
        self.tabs = QTabWidget()
        general = row((column(self._school(), self._security(), STRETCH), 1), (column(self._grading, STRETCH), 1))
        self.tabs.addTab(scrolling(general), _("School"))
        self.tabs.addTab(scrolling(column(self._next_steps(), STRETCH)), _("Next steps"))
        self.setLayout(column(label(_("Settings"), "title"), (self.tabs, 1)))
        self.setFocusProxy(self.tabs)

    def refresh(self) -> None:
        settings = self.session.school.settings
        scale, cuts = settings.scale, settings.cutoffs
        assert scale
        marks = _(
            "From {worst} to {best}, with a pass mark of {mark}.",
            worst=scale.worst,
            best=scale.best,
            mark=scale.pass_mark,
        )
        shares = [
            _("{name}: {percent}%", name=name, percent=round(100 * getattr(cuts, key)))
            for key, name in _cutoff_names().items()
        ]
        about = _(
            "A: good results and good behaviour. B and C: one or both are weaker. D: poor results, or average results"
            " with poor behaviour."
        )
        changing = (
            button(_("Change the scale…"), self._change_scale),
            button(_("Change the cut-offs…"), self._change_cutoffs),
        )
        cards = column(
            card(label(marks), row(changing[0], STRETCH), title=_("Grade scale")),
            card(label(about, "muted"), *map(label, shares), row(changing[1], STRETCH), title=_("Behaviour classes")),
        )
        self._grading.put(panel(cards))

    def _change(self, title: str = "", **changes: Any) -> None:
        school = self.session.school
        self.session.change(
            title,
            lambda progress: school.change_settings(msgspec.structs.replace(school.settings, **changes), progress),
        )

    def _school(self) -> QWidget:
        settings = self.session.school.settings
        name = text_field(_("School name"), settings.school)
        name.textEdited.connect(lambda text: self._change(school=text.strip()) if text.strip() else None)
        paper = Choice(_("Paper"), [("a4", _("A4")), ("letter", _("Letter"))], settings.paper)
        paper.currentIndexChanged.connect(lambda: self._change(paper=paper.value()))
        return card(captioned(name), captioned(paper), title=_("On reports"))

    def _security(self) -> QWidget:
        where = _(
            "Rumbo {version} keeps this school's data, encrypted, in {path}",
            version=VERSION,
            path=str(self.session.school.workspace.folder),
        )
        changing = button(_("Change the passphrase…"), self._change_passphrase, glyph="key-round")
        return card(label(where, "muted"), row(changing, STRETCH), title=_("Data"))

    def _next_steps(self) -> QWidget:
        self._steps: dict[str, QLineEdit] = {}
        for key, entry in NEXT_STEPS.items():
            self._steps[key] = field = text_field(
                _(entry["label"]), self.session.wording.step(key), hint=_(entry["step"])
            )
            field.setCursorPosition(0)
            field.textEdited.connect(self._reword_steps)
        advice = _(
            "Reword any step for your school. Empty it to get Rumbo's wording back. {mark} stands for the student's "
            "own figure.",
            mark="{fact}",
        )
        return card(label(advice, "muted"), *map(captioned, self._steps.values()))

    def _reword_steps(self) -> None:
        typed = {key: field.text().strip() for key, field in self._steps.items()}
        self._change(
            next_steps={key: text for key, text in typed.items() if text not in ("", _(NEXT_STEPS[key]["step"]))}
        )

    def _change_scale(self) -> None:
        picker = ScalePicker(self.session.school.settings.scale)
        advice = label(
            _("Every result is worked out again. Stored marks are not converted, so they must all fit the new scale.")
        )

        def change() -> None:
            self._change(_("Assessing again…"), scale=picker.scale())

        Dialog(self, _("Change the scale"), advice, picker, verb=_("Change"), act=change).open()

    def _change_cutoffs(self) -> None:
        now = self.session.school.settings.cutoffs
        fields = {
            key: NumberField(name, round(100 * getattr(now, key)), 1, 100, suffix="%")
            for key, name in _cutoff_names().items()
        }

        def change() -> None:
            # An untouched third stays a third.
            edited = {
                key: field.number() / 100
                for key, field in fields.items()
                if field.number() != round(100 * getattr(now, key))
            }
            cutoffs: GridCutoffs = msgspec.structs.replace(now, **edited)
            if cutoffs.good_behaviour <= cutoffs.poor_behaviour:
                raise RumboError("behaviour_cutoffs_crossed")
            self._change(_("Assessing again…"), cutoffs=cutoffs)

        Dialog(self, _("Change the cut-offs"), *map(captioned, fields.values()), verb=_("Change"), act=change).open()

    def _change_passphrase(self) -> None:
        session, current, new = self.session, text_field(_("Current passphrase"), secret=True), NewPassphrase()

        def change() -> None:
            typed = current.text(), new.passphrase()
            changed = _("The passphrase is changed. The recovery key still works.")
            session.tasks.run(
                _("Saving…"),
                lambda _p: session.school.change_passphrase(*typed),
                lambda _r: session.window.toast.say(changed),
            )

        Dialog(self, _("Change the passphrase"), captioned(current), new, verb=_("Change"), act=change).open()


def _cutoff_names() -> dict[str, str]:
    return {
        "good_results": _("Good results start this far from the pass mark to the best"),
        "poor_failed_share": _("Results are poor from this share of courses failed"),
        "good_behaviour": _("Behaviour is good from"),
        "poor_behaviour": _("Behaviour is poor under"),
    }
