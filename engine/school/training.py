"""Trains and compares models on a school's records. Nothing here changes the workspace.

The learning code is slow to import, so each operation loads its own.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec.structs import replace

from engine.core.accounts import Right
from engine.core.messages import Progress, no_progress
from engine.core.model_kinds import ModelKind
from engine.core.roster import Roster
from engine.core.settings import Term
from engine.school import term_models
from engine.school.permissions import needs
from engine.scoring.class_model import ClassModel

if TYPE_CHECKING:
    from engine.learning.past_years import PastYears
    from engine.school.model_types import (
        Comparison,
        ComparisonPlan,
        HistoryModel,
        HistoryOptions,
        StrainModel,
        TrainedModel,
    )
    from engine.school.school import School


class Training:
    def __init__(self, school: "School") -> None:
        self._school, self._workspace = school, school.workspace

    @needs(Right.MANAGE)
    def history(self, until: Term | None = None) -> Roster:
        """Every term, one row a student and term. `student_id` is the workspace's number for the student, as text."""
        from engine.school import rosters

        with self._workspace.reading() as db:
            return rosters.history_roster(db, until)

    @needs(Right.MANAGE)
    def roster(self, term: Term, only: Collection[int] | None = None) -> Roster:
        """One term's rows of the history, in order of student."""
        from engine.school import rosters

        with self._workspace.reading() as db:
            return rosters.term_roster(db, term, only)[1]

    @needs(Right.COUNSEL)
    def train_on_outcomes(self, method: str, progress: Progress = no_progress) -> "TrainedModel":
        from engine.learning.by_period import train_by_period

        active = self._risk_model_in_use()
        # A history model reads columns that a state lacks, so then the starter is the one to beat.
        rival = active if active and active.kind is not ModelKind.HISTORY else None
        return train_by_period(
            self._past_years(), active=rival, method=method, meanings=self._meanings(), progress=progress
        )

    @needs(Right.COUNSEL)
    def train_on_histories(
        self, options: "HistoryOptions | None" = None, progress: Progress = no_progress
    ) -> "HistoryModel":
        """It learns from each past year as it stood at the point that this year has reached."""
        from engine.core.enrolments import ledger_of
        from engine.learning.histories.examples import PartWay
        from engine.learning.histories.training import train
        from engine.school import rosters
        from engine.scoring.history_findings import HistoryOptions

        whole, scale = self.history(), self._school.settings.scale
        so_far = self._past_years().as_now() if whole.size else None
        return train(
            ledger_of(whole),
            scale,
            replace(options or HistoryOptions(), mid_year=True),
            active=self._risk_model_in_use(),
            part_way=PartWay(whole, rosters.keyed(so_far)) if so_far else None,
            meanings=self._meanings(),
            progress=progress,
        )

    @needs(Right.COUNSEL)
    def train_on_strain(self, preset: str = "default", progress: Progress = no_progress) -> "StrainModel":
        from engine.learning.networks.strain_training import train_strain

        scale = self._school.settings.scale
        return train_strain(self.history(), scale, preset=preset, meanings=self._meanings(), progress=progress)

    @needs(Right.COUNSEL)
    def train_on_classes(self, preset: str = "default", progress: Progress = no_progress) -> "ClassModel":
        from engine.learning.networks.behaviour.training import train_classes

        settings = self._school.settings
        return train_classes(
            self.history(),
            settings.scale,
            cutoffs=settings.cutoffs,
            preset=preset,
            meanings=self._meanings(),
            progress=progress,
        )

    @needs(Right.COUNSEL)
    def compare(self, plan: "ComparisonPlan", progress: Progress = no_progress) -> "Comparison":
        from engine.analysis.comparison.run import compare

        past = self._past_years()
        return compare(*past.at(past.period_now), past.scale, plan, derived=past.derived, progress=progress)

    def _past_years(self) -> "PastYears":
        from engine.learning.past_years import PastYears
        from engine.school import rosters

        return PastYears.as_recorded(rosters.everyone_when_wanted(self._workspace).facts, self._school.settings.scale)

    def _risk_model_in_use(self) -> "TrainedModel | StrainModel | None":
        """None while the starter is in use."""
        with self._workspace.reading() as db:
            version = term_models.active_models(db).risk
            model = term_models.stored_model(db, version) if version else None
        return None if isinstance(model, ClassModel) else model

    def _meanings(self) -> dict[str, str]:
        """How the imports that stand were read, where all their layouts agree."""
        from engine.school.layouts import remembered

        said: dict[str, set[str]] = {}
        for layout in remembered(self._school).values():
            for header, meaning in layout.answers.meanings.items():
                said.setdefault(header, set()).add(meaning)
        return {header: min(each) for header, each in said.items() if len(each) == 1 and each != {"ignore"}}
