"""The assigner in SQL: its own formula where SQL can hold that, and otherwise a stand-in."""

from dataclasses import replace

import numpy as np

from allsorts.core.arrays import Ints, Mask
from allsorts.core.errors import count_of
from allsorts.core.sql import case, total
from allsorts.core.wording import least_percent
from allsorts.methods import Assigner
from allsorts.methods.kmeans import NearestCentre
from allsorts.methods.kmedoids import NearestMedoid
from allsorts.methods.mixture import MixtureAssigner
from allsorts.methods.neighbours import NeighbourAssigner
from allsorts.model.edits.assigner import EditedAssigner
from allsorts.model.sql.mixture import mixture_scores
from allsorts.model.sql.nearest import centre_scores, vote_scores
from allsorts.model.sql.objects import SqlObjects
from allsorts.model.sql.query import Query, named, products
from allsorts.model.sql.stand_in import NeighbourVote, is_plain, stand_in
from allsorts.model.stages import Stages
from allsorts.space import Space


def choices(query: Query, assigner: Assigner, stages: Stages, objects: SqlObjects) -> str:
    """A table ``(n, k)`` of the column of the memberships that is highest for each object."""
    if isinstance(assigner, EditedAssigner):
        return _after_moves(query, assigner, stages, objects)
    is_used = stages.numbers >= 0
    scores = _own_scores(query, assigner, objects) or _stand_in(query, stages, objects, is_used)
    if not is_used.all():
        scores += f" WHERE k IN ({', '.join(map(str, np.flatnonzero(is_used)))})"
    place = "ROW_NUMBER() OVER (PARTITION BY n ORDER BY score DESC, k) AS place"
    ranked = query.select("ranked", ["n", "k", place], scores)
    return query.select("chosen", ["n", "k"], f"{ranked} WHERE place = 1", once=True)


def _after_moves(query: Query, edited: EditedAssigner, stages: Stages, objects: SqlObjects) -> str:
    """The method's own choice, and then a table for each move."""

    def chosen_by(assigner: Assigner, numbers: Ints) -> str:
        own = replace(stages, assigner=assigner, numbers=numbers)
        table = choices(query, assigner, own, objects)
        number = case(enumerate(numbers.tolist()), of="k")
        return query.select("numbered", ["n", f"{number} AS k"], table)

    table = chosen_by(edited.assigner, edited.numbers)
    for move in edited.moves:
        to, source = str(move.to[0]), f"{table} AS c"
        if move.assigner:
            parts = chosen_by(move.assigner, np.array(move.to))
            to, source = "p.k", f"{source} LEFT JOIN {parts} AS p ON p.n = c.n"
        moved = case([(f"c.k = {move.cluster}", to)], otherwise="c.k")
        table = query.select("moved", ["c.n", f"{moved} AS k"], source, once=True)
    return table


def _own_scores(query: Query, assigner: Assigner, objects: SqlObjects) -> str | None:
    match assigner:
        case MixtureAssigner():
            return mixture_scores(query, assigner, objects.table, objects.coordinates)
        case NearestCentre(references=None):
            return centre_scores(query, assigner.centres, objects.table, objects.coordinates)
        case NearestMedoid(labels=None) if is_plain(assigner.medoids):
            labels = np.arange(len(assigner.medoids))
            return vote_scores(query, assigner.medoids, labels, 1, objects.table, objects.scores)
    return None


def _stand_in(query: Query, stages: Stages, objects: SqlObjects, is_used: Mask) -> str:
    assigner = stages.assigner
    kept = stages.outlier_detector.references
    kept = assigner.nodes if isinstance(assigner, NeighbourAssigner) else kept

    def labels_of(space: Space) -> Ints:
        return np.where(is_used, assigner.memberships(space), -1).argmax(axis=1)

    rule, agreement = stand_in(labels_of, kept)
    if isinstance(rule, NeighbourVote):
        how = f"a vote of the nearest {rule.width} fitted objects, whose values it holds"
        scores = vote_scores(query, kept, rule.labels, rule.width, objects.table, objects.scores)
    else:
        how = "a linear rule"
        constants = {"label": rule.labels.astype(float), "base": rule.intercepts}
        table = query.constants("rule", constants | named("w", rule.weights))
        score = f"{total(['c.base', *products(objects.coordinates, 'w')])} AS score"
        source = f"{objects.table} AS o CROSS JOIN {table} AS c"
        scores = query.select("scores", ["o.n", "c.label AS k", score], source)
    query.stand_ins.append(
        f"It is a stand-in: {how}. On objects that it had not seen, it agreed with the model on "
        f"{least_percent(agreement)}. That rests on the {count_of(len(kept), 'object')} that the "
        "model keeps."
    )
    return scores
