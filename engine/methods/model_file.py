"""A trained model as a file: JSON with a format version and a checksum. Opening one only ever parses data."""

import hashlib
from pathlib import Path

import msgspec

from engine.messages import RumboError
from engine.methods.trained import TrainedModel

__all__ = ["TrainedModel", "decode_model", "encode_model", "load_model"]

KIND = "rumbo-model"
FORMAT = 1  # raise it when an older Rumbo could no longer read what this one writes
MOST_BYTES = 100_000_000


class _Envelope(msgspec.Struct):
    kind: str
    format: int
    sha256: str = ""
    model: msgspec.Raw = msgspec.Raw(b"null")


def encode_model(model: TrainedModel) -> bytes:
    body = msgspec.json.encode(model)
    return msgspec.json.encode(_Envelope(KIND, FORMAT, hashlib.sha256(body).hexdigest(), msgspec.Raw(body)))


def decode_model(content: bytes) -> TrainedModel:
    try:
        envelope = msgspec.json.decode(content, type=_Envelope)
    except (ValueError, RecursionError) as error:
        raise RumboError("model_damaged" if KIND.encode() in content[:100] else "model_not_one") from error
    if envelope.kind != KIND:
        raise RumboError("model_not_one")
    if envelope.format > FORMAT:
        raise RumboError("model_newer")
    if envelope.format != FORMAT or hashlib.sha256(envelope.model).hexdigest() != envelope.sha256:
        raise RumboError("model_damaged")
    try:
        model = msgspec.json.decode(envelope.model, type=TrainedModel)
        model.rule.point(model.card)
    except (ValueError, OverflowError, RecursionError, RumboError) as error:
        raise RumboError("model_damaged") from error
    if not model.is_sound():
        raise RumboError("model_damaged")
    return model


def load_model(path: Path) -> TrainedModel:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise RumboError("model_unreadable", path=str(path), cause=error.strerror) from error
    if len(content) > MOST_BYTES:
        raise RumboError("model_not_one")
    return decode_model(content)
