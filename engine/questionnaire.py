"""The questionnaire of resources/questionnaire.toml, for the form, the template, validation and the features."""

import msgspec

import resources
from engine.fields import ANSWER, FIELDS
from engine.messages import RumboError
from engine.scales import Scale


class Question(msgspec.Struct, frozen=True):
    key: str
    domain: str
    text: str
    options: tuple[str, ...] = ()
    reverse: bool = False
    version: int = 1

    @property
    def column(self) -> str:
        return ANSWER + self.key

    def limits(self, scale: Scale | None) -> tuple[float, float] | None:
        """The least and greatest possible answer; None for a mark when the scale is not known."""
        if self.options:
            return 1, len(self.options)
        if FIELDS[self.key].kind == "mark":
            return (scale.lowest, scale.highest) if scale else None
        return FIELDS[self.key].range

    def check(self, answer: float, scale: Scale | None) -> None:
        if (limits := self.limits(scale)) and not limits[0] <= answer <= limits[1]:
            raise RumboError("answer_out_of_range", least=limits[0], most=limits[1])


_DEFINITION = resources.load("questionnaire.toml")

CONSENT: str = _DEFINITION["consent"]
DOMAINS: dict[str, str] = _DEFINITION["domains"]
QUESTIONS = {
    key: Question(key, **{**entry, "options": tuple(_DEFINITION["options"].get(entry.get("options"), ()))})
    for key, entry in _DEFINITION["questions"].items()
}
