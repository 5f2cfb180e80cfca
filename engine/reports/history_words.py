"""The names of summaries of a school's own columns, such as "Debt, change since last year"."""

from engine.history.features import summary_parts
from engine.messages import message
from engine.reports.model_words import ModelWords
from engine.reports.wording import Wording


class HistoryWording(Wording):
    def label(self, key: str) -> str:
        if parts := summary_parts(key):
            return self.language.say(message(f"summary_{parts[0]}", column=self.label(parts[1])))
        return super().label(key)


class HistoryWords(HistoryWording, ModelWords):
    pass
