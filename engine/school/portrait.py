"""One student's image and map, from the model that gave their result."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from engine.core.accounts import Right
from engine.core.settings import Term
from engine.features.derived import complete
from engine.school.permissions import needs
from engine.school.rosters import term_roster
from engine.school.school import School
from engine.scoring.inputs import encode
from engine.scoring.readiness import scale_to_use
from engine.scoring.stored.canvas import Pixels, Spot, Style
from engine.scoring.stored.design import standardised
from engine.scoring.stored.fringe import FringeNetwork
from engine.scoring.trained import TrainedModel
from engine.store import documents

LEAST_SHARE = 0.25  # a column may have several spots; one that counted for less, against its strongest, is not marked


class Portrait(NamedTuple):
    style: Style
    image: Pixels  # side x side x channels
    pushes: Pixels  # side x side; with the model's `typical`, they add up to the log-odds of the student's chance
    spots: list[list[Spot]]  # for each column asked about: where it counted for this student


class _Part(msgspec.Struct):
    type: str


class _Scorer(msgspec.Struct):
    parts: list[tuple[float, _Part]]


class _Model(msgspec.Struct):
    scorer: _Scorer


class _Outline(msgspec.Struct):
    """Just enough of a model file to tell its kind, without building a large model."""

    model: _Model


@needs(Right.READ)
def has_portraits(school: School, version: str) -> bool:
    with school.workspace.reading() as db:
        if (version, "outcome") not in [entry[:2] for entry in documents.models(db)]:
            return False
        outline = msgspec.json.decode(documents.model_content(db, version), type=_Outline)
    return [part.type for _, part in outline.model.scorer.parts] == [FringeNetwork.__struct_config__.tag]


@needs(Right.COUNSEL)
def portrait(school: School, student: int, term: Term, version: str, keys: Sequence[str]) -> Portrait:
    model, scale = school.models.get(version), school.settings.scale
    assert isinstance(model, TrainedModel)
    [(weight, network)] = model.scorer.parts
    assert isinstance(network, FringeNetwork)  # as `has_portraits` said
    with school.workspace.reading() as db:
        roster = term_roster(db, term, [student])[1]
    roster = model.withheld.completed(complete(roster, scale), model.keys, scale_to_use(model.keys, model.scale, scale))
    matrix = encode(model.inputs, roster)
    shares = network.by_spot(matrix)[0]
    owners = np.array([model.inputs[feature.source].key for feature in network.features])

    def spots_of(key: str) -> list[Spot]:
        own = shares * (owners == key)
        own *= np.sign(own.sum())  # only those that push as the column does
        return [network.canvas.spots[place] for place in np.flatnonzero(own > LEAST_SHARE * own.max())]

    return Portrait(
        network.canvas.style,
        network.canvas.images(standardised(network.features, matrix))[0],
        model.calibration[0] * weight * network.maps(matrix)[0],
        [spots_of(key) for key in keys],
    )
