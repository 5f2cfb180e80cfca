"""Decides what each column of a table means, from its header, its values and its neighbours."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.fields import FIELDS, MARK, NATIONAL_ID, OTHER_ID, is_protected
from engine.importing.cells import as_text
from engine.importing.headers import IDENTIFYING, NAMING, Candidate, Header, header_of, subject_name
from engine.importing.meanings import Meaning
from engine.importing.numbers import Profile, folded
from engine.importing.units import Fit, Verdict, judge, own_verdict
from engine.importing.vocabulary import KEYWORDS, QUALIFIERS, SUBJECTS, VALUES
from engine.scales import Scale

_PINNED = -1  # nearer than any guess
_WEAK = 5
_WEAK_WORDS = frozenset(["cumulative", "cgpa", "letter", "letra", "grade", "grades", "mark", "aula", "sala", "curso"])
# A word that suggests a field, in a header that says more than Rumbo knows.
_HINTS = {
    "absent": "days_absent",
    "absence": "absence",
    "attendance": "attendance",
    "average": "average",
    "gpa": "average",
    "failed": "courses_failed",
    "stress": "stress",
}
_HOURS_HINTS = {"sleep": "sleep_hours", "study": "study_hours", "work": "work_hours"}
_THINGS = frozenset(["school", "course", "class", "subject", "group", "section", "curso", "turma", "term", "org"])


@dataclass
class Guess:
    meaning: Meaning
    distance: int = 0  # the nearest guess wins a meaning that two columns claim
    doubt: Fit | None = None
    alternatives: tuple[Meaning, ...] = ()
    rival: str = ""  # the header that won the meaning which this one also claimed

    @property
    def is_pinned(self) -> bool:
        return self.distance == _PINNED


def guess_meanings(
    headers: list[Header], profiles: list[Profile], scale: Scale | None, pinned: Mapping[int, Meaning]
) -> list[Guess]:
    table = _Guesser(headers, profiles, scale)
    guesses = [table.pin(at, pinned[at]) if at in pinned else table.guess(at) for at in range(len(headers))]
    table.find_more_subjects(guesses)
    table.settle_claims(guesses)
    return guesses


class _Guesser:
    def __init__(self, headers: list[Header], profiles: list[Profile], scale: Scale | None) -> None:
        self.headers, self.profiles, self.scale = headers, profiles, scale
        self.names = {name for header in headers for name in header.names}
        identifying = [profile for header, profile in zip(headers, profiles, strict=True) if header.names & IDENTIFYING]
        self.students = max(identifying, key=lambda profile: len(profile.cells.values), default=None)
        self.repeats = self.students is not None and bool(
            np.mean(self.students.cells.counts[1:].tolist() or [0]) >= 1.4
        )

    def _judge(self, at: int, name: str) -> Verdict:
        return judge(name, self.headers[at], self.profiles[at], self.scale)

    def _own(self, at: int, doubt: Fit | None = None, alternatives: tuple[Meaning, ...] = ()) -> Guess:
        verdict = own_verdict(self.profiles[at])
        if doubt is None and verdict.fit != Fit.YES:
            doubt, alternatives = verdict.fit, verdict.alternatives
        return Guess(verdict.meaning, 0, doubt, alternatives)

    def pin(self, at: int, meaning: Meaning) -> Guess:
        header = self.headers[at]
        if header.has("password"):
            meaning = Meaning("ignore")
        elif meaning.name == "own" and any(map(is_protected, header.names)):
            meaning = Meaning("protected")
        elif meaning == ("own", ""):
            meaning = own_verdict(self.profiles[at], strict=True).meaning
        elif meaning.unit in ("", "unsure"):
            judged = self._judge(at, meaning.name).meaning
            meaning = judged if judged.name == meaning.name else meaning
        return Guess(meaning, _PINNED)

    def guess(self, at: int) -> Guess:
        header, profile = self.headers[at], self.profiles[at]
        if header.has("password") or profile.is_empty or self._is_counter(at):
            return Guess(Meaning("ignore"))
        if self._is_protected(at):
            return Guess(Meaning(next(filter(is_protected, sorted(header.names)), "protected")))
        doubts = []
        for name, distance in self._candidates(at):
            verdict = self._judge(at, name)
            if verdict.fit == Fit.YES:
                return Guess(verdict.meaning, distance + (_WEAK if header.words & _WEAK_WORDS == header.words else 0))
            if verdict.fit != Fit.NO:
                doubts.append(verdict)
        if doubts:
            return self._own(at, doubts[0].fit, doubts[0].alternatives)
        return self._unnamed(at) or self._hinted(at) or self._own(at)

    def _is_counter(self, at: int) -> bool:
        header, profile = self.headers[at], self.profiles[at]
        if "counter" not in header.names and (header.written or at):
            return False
        known = profile.known
        counts_up = np.mean(np.diff(known) == 1) > 0.6 if len(known) > 1 else bool(header.written)
        small = bool(header.written) and profile.share_within(0, 99) == 1
        return profile.number_share > 0.8 and profile.is_whole and (small or (counts_up and known.min() <= 1))

    def _is_protected(self, at: int) -> bool:
        header, profile = self.headers[at], self.profiles[at]
        if any(name.startswith((MARK, "partial_")) for name in header.names) or header.words & SUBJECTS["also"]:
            # "Religion" is a subject beside other subjects, when it holds marks and not codes.
            among_subjects = sum(name.startswith((MARK, "partial_")) for name in self.names - header.names) >= 2
            verdict = self._judge(at, MARK + header.text)
            marks = verdict.fit == Fit.YES and (verdict.meaning.unit != "scale" or profile.share_within(0, 3) < 0.7)
            return header.has("protected") and not (header.words & SUBJECTS["words"] or (among_subjects and marks))
        if header.has("protected") or any(map(is_protected, header.names)):
            return True
        sexes = len(profile.cells.values) > 2 and profile.cells.share(lambda cell: folded(cell) in VALUES["sexes"], 9)
        return not header.names and sexes > 0.9

    def _candidates(self, at: int) -> list[Candidate]:
        """A header's possible meanings, without those that the rest of the table rules out."""
        header, profile = self.headers[at], self.profiles[at]
        names = header.names
        if "subject" in names and self._lists_subjects(at):
            return [Candidate("subject")]
        if {"level", "average"} <= names:
            return [Candidate(name, _WEAK) for name in self._grade_meanings(at)]
        if {"level", "term"} <= names:  # a semester that differs between students who appear once is their level
            is_level = not self.repeats and len(profile.cells.values) > 2 and profile.share_within(1, 20) > 0
            return [Candidate("level" if is_level else "term")]
        if {"level", "year"} <= names:
            return [Candidate("year"), Candidate("level", 1)]
        if "counter" in names or "weak_id" in names:
            return [Candidate("student_id", _WEAK)] if profile.is_varied else []
        if "login" in names:
            return [Candidate("email", _WEAK), Candidate(OTHER_ID + "username")]
        if header.words == {"student"}:
            return [Candidate("name"), Candidate("email", _WEAK), Candidate("student_id", _WEAK)]
        if self._is_lone_partial(at) or (
            names == {"student_id"} and profile.cells.share(_is_word) > 0.9 and not profile.is_varied
        ):
            return []
        if "religion" in names:
            return [Candidate(MARK + subject_name(header.text))]
        return [candidate for candidate in header.candidates if candidate.name != "subject"]

    def _lists_subjects(self, at: int) -> bool:
        """Whether each student has a row for each of its values."""
        header, cells = self.headers[at], self.profiles[at].cells
        has_marks = any(name == "average" or name.startswith("partial_") for name in self.names)
        if not has_marks or self.profiles[at].number_share > 0.5 or self.students is None:
            return False
        if not self.repeats:
            return header.words <= {"subject", "name"}
        if header.names == {"subject"} or header.words == {"subjects"}:
            return True
        if any(other.names == {"subject"} for other in self.headers):
            return False
        subjects = cells.share(lambda cell: header_of(as_text(cell)).words & SUBJECTS["words"], 40)
        return subjects > 0.3

    def _grade_meanings(self, at: int) -> list[str]:
        """ "Grade" is a year level or a mark. Both are returned where only the user can tell."""
        profile = self.profiles[at]
        as_level = profile.cells.share(lambda cell: re.fullmatch(r"0?\d|1[0-3]|p?kg?|\d\d? ?[a-z°]\D*", folded(cell)))
        if as_level < 0.8:
            return ["average", "level"]
        others = [header.names for header in self.headers if header is not self.headers[at]]
        if any("level" in names for names in others) or any(names == {"subject"} for names in others):
            return ["average"] if self.repeats or self._judge(at, "average").fit == Fit.YES else []
        has_marks = any(name == "average" or name.startswith((MARK, "partial_")) for names in others for name in names)
        padded = profile.number_share < 1 or any(re.match(r"0\d", str(cell)) for cell in profile.cells.values)
        alike = len(profile.cells.values) == 2 and len(profile.known) > 2
        off_scale = self._judge(at, "average").fit == Fit.SCALE or (self.scale is not None and self.scale.highest > 20)
        return ["level"] if has_marks or padded or alike or off_scale else []

    def _is_lone_partial(self, at: int) -> bool:
        """Q1 and P2 are partial marks, but not where they number a survey's questions."""
        short = re.fullmatch(r"([A-Za-z]{1,2}) ?\d", self.headers[at].text)
        series = short and sum(bool(re.fullmatch(short[1] + r" ?\d+", header.text)) for header in self.headers)
        return bool(series and (series > 4 or self.scale is None))

    def _unnamed(self, at: int) -> Guess | None:
        """Contact details and further ids, which no model may learn from."""
        header, profile = self.headers[at], self.profiles[at]
        words = header.words
        if {"level", "average"} <= header.names:
            return self._own(at, Fit.UNSURE, (Meaning("level"), Meaning("average", "scale")))
        people = words & KEYWORDS["others"]
        identifying = words & {
            "name",
            "nombres",
            "surname",
            "email",
            "id",
            "document",
            "rut",
            "run",
            "dni",
            "cpf",
            "curp",
        }
        emails = profile.cells.share(lambda cell: re.fullmatch(r"\S+@\S+\.\w+", str(cell)), 50) > 0.5
        if emails or (people and words <= people | QUALIFIERS and profile.is_varied):
            return Guess(Meaning("contact"))
        if "id" in words and not people and not words & _THINGS and profile.cells.counts[1:].max() == 1:
            return Guess(Meaning(OTHER_ID + header.text.replace("|", "/")))
        short = len(words) <= 5 and max(len(as_text(cell)) for cell in profile.cells.values[:50]) > 3
        if (header.has("contact") or identifying) and short and profile.is_varied:
            return Guess(Meaning("contact"))
        return None

    def _hinted(self, at: int) -> Guess | None:
        header, profile = self.headers[at], self.profiles[at]
        hints = _HINTS | _HOURS_HINTS if "hours" in header.words else _HINTS
        name = next((name for word, name in hints.items() if word in header.words), None)
        if header.words == {"total"} and self.scale:
            name = "average"
        if name is None or name in self.names or profile.number_share < 0.8 or set(profile.known[:500]) <= {0, 1}:
            return None
        if name == "days_absent" and "percent" in header.words:
            name = "absence"
        verdict = self._judge(at, name)
        return self._own(at, Fit.UNSURE, (verdict.meaning,)) if verdict.fit in (Fit.YES, Fit.UNIT) else None

    def find_more_subjects(self, guesses: list[Guess]) -> None:
        """An unknown header with marks is a subject if it stands between subjects; beside them, the user is asked."""
        subjects = [at for at, guess in enumerate(guesses) if guess.meaning.name.startswith(MARK)]
        for at, (header, guess) in enumerate(zip(self.headers, guesses, strict=True)):
            unknown = guess.meaning.name == "own" and not (guess.is_pinned or guess.doubt or header.names)
            if not unknown or not self.scale or header.has("assignment") or header.has("not_subject"):
                continue
            under_marks = header_of(header.banner).names & {"average", "subject"}
            between = bool(subjects) and subjects[0] < at < subjects[-1] and at - 1 in subjects
            beside = len(subjects) > 1 and (at - 1 in subjects or at + 1 in subjects)
            if not header.written or not (under_marks or between or beside):
                continue
            verdict = self._judge(at, MARK + subject_name(header.written))
            profile = self.profiles[at]
            if verdict.fit == Fit.YES and (profile.number_share > 0.5 or verdict.meaning.unit != "scale"):
                if under_marks or between:
                    guesses[at] = Guess(verdict.meaning)
                    subjects = sorted([*subjects, at])
                else:
                    guesses[at] = self._own(at, Fit.UNSURE, (verdict.meaning,))

    def settle_claims(self, guesses: list[Guess]) -> None:
        """Gives each meaning to one column, and keeps the others as the school's own."""
        claimed = {guess.meaning.name for guess in guesses}
        for at, guess in enumerate(guesses):
            self._doubt_days(at, guesses, claimed)
            if guess.meaning.name == "check_digit" and NATIONAL_ID not in claimed and not guess.is_pinned:
                guess.meaning = Meaning("contact")
        owners: dict[str, int] = {}
        for at in sorted(range(len(guesses)), key=lambda at: (guesses[at].distance, *self._preference(at))):
            meaning = guesses[at].meaning
            owner = at if meaning.is_shared else owners.setdefault(meaning.name, at)
            if owner == at:
                continue
            if meaning.name == "student_id":
                guesses[at] = Guess(Meaning(OTHER_ID + self.headers[at].text.replace("|", "/")))
            elif is_protected(meaning.name):
                guesses[at] = Guess(Meaning("protected"))
            elif meaning.kind in ("id", "date") or meaning.name in NAMING:
                guesses[at] = Guess(Meaning("contact"))
            else:
                equal = self.headers[at].words == self.headers[owner].words and meaning.kind != "text"
                guesses[at] = self._own(at, Fit.UNSURE, (meaning,)) if equal else self._own(at)
                guesses[at].rival = self.headers[owner].text if equal else ""
        for guess in guesses:  # nothing to ask where another column plainly has the meaning
            if guess.doubt and not guess.rival and not guess.is_pinned and guess.alternatives:
                names = {meaning.name for meaning in guess.alternatives}
                if names <= owners.keys() & FIELDS.keys():
                    guess.doubt, guess.alternatives = None, ()

    def _preference(self, at: int) -> tuple[bool, bool]:
        """Between equal claims: a percentage before points, then a final mark before a running one."""
        words = self.headers[at].words
        return "real" in words, "cumulative" in words

    def _doubt_days(self, at: int, guesses: list[Guess], claimed: set[str]) -> None:
        """A bare "Attendance" beside counts of days may be a count too."""
        guess, profile = guesses[at], self.profiles[at]
        bare = "percent" not in self.headers[at].words and not guess.is_pinned
        if guess.meaning == ("attendance", "percent") and bare and not profile.percents.any() and profile.is_whole:
            totals = [self.profiles[other] for other, one in enumerate(guesses) if one.meaning.name == "days_enrolled"]
            if (
                totals
                and "days_present" not in claimed
                and profile.known.max(initial=0) <= totals[0].known.max(initial=0) < 100
            ):
                guesses[at] = self._own(at, Fit.UNIT, (Meaning("days_present"), guess.meaning))


def _is_word(cell: object) -> bool:
    return str(cell).isalpha()
