"""The schema of a model file. Its root is `ModelRecord`, and it reaches only what is annotated.

A change to any of that needs a new `VERSION` and a migration, as a test makes sure.
"""

from allsorts.core.arrays import Ints
from allsorts.core.stored import Stored
from allsorts.kinds import KINDS, Batch, Kind
from allsorts.model.baseline import Baseline
from allsorts.model.edits.assigner import EditedAssigner, LearnedAssigner
from allsorts.model.outliers import OutlierDetector
from allsorts.schema.declaration import Schema
from allsorts.space.encoder import Encoder
from allsorts.space.feature_weights import FeatureWeights
from allsorts.space.table import TABLE, Table

VERSION = 2


class ModelRecord(Stored):
    """The five stages, and the clusters' numbers, names and profiles."""

    schema: Schema
    encoder: Encoder
    feature_weights: FeatureWeights
    assigner: LearnedAssigner | EditedAssigner
    outlier_detector: OutlierDetector
    numbers: Ints
    names: tuple[str, ...]
    baseline: Baseline | None = None


class SpaceRecord(Stored):
    """What stands for a space: some reference objects, as the model's encoder prepared them."""

    parts: tuple[str, ...]
    batches: tuple[Batch, ...]


def stored_kinds() -> dict[str, type[Kind]]:
    """The class of fitted kind for each name that a file may give."""
    variants = {f"{name}:{v}": cls for name, k in KINDS.items() for v, cls in k.variants.items()}
    return {**KINDS, **variants, f":{TABLE}": Table}
