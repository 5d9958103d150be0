"""Coordinates for any objects, in a frame that new objects can be placed in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Literal, Self, TypeAlias

import msgspec
import numpy as np
import polars as pl

from allsorts.algorithms import graph, spectra
from allsorts.algorithms.distinct import are_distinct, fullest_first
from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError, count_of
from allsorts.kernels.euclidean import project, unit_rows
from allsorts.kernels.linalg import leading_directions
from allsorts.kernels.nearest import nearest
from allsorts.schema.objects import Objects
from allsorts.space import Space, fit_space
from allsorts.space.blocks import EncodedBlock, KeptSpaces, by_blocks
from allsorts.space.encoder import Encoder
from allsorts.space.projection import Projection
from allsorts.tools.inputs import learning_rows
from allsorts.tools.waveforms import Waveforms

Method: TypeAlias = Literal["spectral", "mds", "pca", "lsa", "haar", "sax"]
CoordinateCount: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=256)]
Alphabet: TypeAlias = Annotated[int, msgspec.Meta(ge=2, le=26)]
_Frame: TypeAlias = Callable[[Space], Floats]  # the coordinates of any objects

_MOST_ROWS, _MOST_NODES, _MOST_LANDMARKS = 10_000, 2500, 600
_NEIGHBOURS = 10


@dataclass(frozen=True)
class Eigenmap:
    """Laplacian eigenmaps of some nodes, with other objects placed by Nyström's formula."""

    nodes: Space
    nystrom: spectra.Nystrom
    n_neighbours: int
    spectrum: spectra.Spectrum

    @classmethod
    def fit(cls, space: Space, count: int) -> Self:
        """Link each node to its nearest, and to more of them while the graph is in many pieces."""
        nodes = space.take(fullest_first(space.take(slice(_MOST_NODES))))
        distances = nodes.distances()
        # Repeated objects would fill each other's lists of neighbours, so one stands for all.
        if len(kept := np.flatnonzero(are_distinct(distances))) > 1:
            nodes, distances = nodes.take(kept), distances[np.ix_(kept, kept)]
        np.fill_diagonal(distances, np.inf)
        n_neighbours = min(_NEIGHBOURS, max(len(nodes) // 3, 1))
        while True:
            indices, near = nearest(distances, n_neighbours)
            links = graph.neighbour_graph(indices, near)
            if graph.components_of(links).max() < count:
                break
            n_neighbours = min(2 * n_neighbours, len(nodes) - 1)
        found = spectra.spectrum(links, count + 1)
        found = replace(found, vectors=found.vectors * links.sum() ** 0.5)  # unit variance
        return cls(nodes, found.nystrom(graph.local_scales(near)), n_neighbours, found)

    def __call__(self, space: Space) -> Floats:
        """The coordinates. An object that is the same as just one node has that node's."""
        indices, distances = nearest(space.distances(self.nodes), self.n_neighbours)
        extended = self.nystrom.extend(indices, distances)
        is_node = (distances == 0).sum(axis=1, keepdims=True) == 1
        return np.where(is_node, self.spectrum.vectors[indices[:, 0]], extended)[:, 1:]


def _linear_frame(method: Method, space: Space, count: int) -> _Frame:
    """Classical scaling by landmarks, principal components, or latent semantic analysis."""
    if method == "mds":
        landmarks = space.take(slice(_MOST_LANDMARKS))
        squares = landmarks.distances().astype(float) ** 2
        return partial(_by_landmarks, landmarks, Projection.classical(squares, count))
    if method == "pca":
        return partial(_by_components, Projection.principal(space.coordinates, count))
    return partial(_by_topics, leading_directions(_topics(space), count)[0])


def _by_landmarks(landmarks: Space, projection: Projection, space: Space) -> Floats:
    return projection.apply(space.distances(landmarks).astype(float) ** 2)


def _by_components(projection: Projection, space: Space) -> Floats:
    return projection.apply(space.coordinates)


def _by_topics(directions: Floats, space: Space) -> Floats:
    return unit_rows(project(_topics(space), directions))


def _topics(space: Space) -> Floats:
    """Those of the texts and tags together."""
    topics = (each.features if each.adjusted is None else each.adjusted for each in space.batches)
    return np.nan_to_num(np.hstack(list(map(np.asarray, topics))))


@dataclass(frozen=True)
class Embedding:
    """A fitted frame, with the fitted parts that prepare objects for it."""

    encoder: Encoder
    frame: _Frame
    columns: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def used(self) -> list[str]:
        """The fields that new data must have."""
        return self.encoder.inputs

    def coordinates(self, objects: Objects, known: KeptSpaces | None = None) -> Floats:
        """A row for each object; NaN if it has nothing to compare."""

        def place(block: EncodedBlock) -> Floats:
            space = block.space
            return np.where(space.present.any(axis=1, keepdims=True), self.frame(space), np.nan)

        pieces, order = by_blocks(
            place, self.encoder, objects.values(), known, n_compared=_MOST_LANDMARKS
        )
        return np.concatenate(pieces, dtype=np.float32)[order]


def embedded(
    objects: Objects,
    *,
    n_components: CoordinateCount = 8,
    method: Method = "spectral",
    alphabet: Alphabet = 4,
) -> tuple[Embedding | Waveforms, Floats]:
    """A frame fitted to the objects, and their coordinates. See `allsorts.embed`."""
    if method in ("haar", "sax"):
        if objects.confounders:
            raise InputError(f"{method} cannot adjust for anything. Choose another method.")
        waveforms = Waveforms.fit(objects, n_components, alphabet if method == "sax" else None)
        return waveforms, waveforms.coordinates(objects)
    rows = learning_rows(objects, _MOST_ROWS)
    chosen = _texts_of(objects, n_components) if method == "lsa" else objects
    space, notes = fit_space(chosen, rows, objects.spec)
    comparable = space.comparable()
    if method == "spectral":
        frame: _Frame = Eigenmap.fit(comparable, n_components)
    else:
        frame = _linear_frame(method, comparable, n_components)
    width = frame(comparable.take(np.arange(1))).shape[1]
    if width < n_components:
        notes.append(f"These objects span only {count_of(width, 'dimension')} under {method}.")
    if isinstance(frame, Eigenmap) and (apart := int(frame.spectrum.components.max())):
        notes.append(
            f"The objects fall into {apart + 1} groups with no neighbour in common. The first "
            f"{count_of(apart, 'coordinate')} only tell which; their spacing means nothing."
        )
    columns = tuple(f"{method}{at}" for at in range(1, width + 1))
    embedding = Embedding(space.encoder, frame, columns, tuple(notes))
    return embedding, embedding.coordinates(objects, KeptSpaces(rows, space))


def with_ids(objects: Objects, columns: tuple[str, ...], coordinates: Floats) -> pl.DataFrame:
    """The ids beside the coordinates."""
    ids = objects.ids
    if ids.name in columns:
        ids = ids.alias(f"{ids.name}_id")
    named = zip(columns, coordinates.T, strict=True)
    return pl.DataFrame([ids, *(pl.Series(name, cells, nan_to_null=True) for name, cells in named)])


def _texts_of(objects: Objects, count: int) -> Objects:
    texts = {
        name: replace(field, settings={"dimensions": count, **field.settings})
        for name, field in objects.fields.items()
        if field.kind_class.has_terms
    }
    if not texts:
        raise InputError(
            f"lsa needs text or tags, and {objects.sheets[0].origin} has neither. "
            "Give a column the kind 'text', or choose another method."
        )
    return replace(objects, fields=texts)
