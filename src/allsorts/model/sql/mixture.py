"""The latent class model in SQL: what `LatentClasses.log_odds` and `Components.apply` work out."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec.structs import replace

from allsorts.algorithms.latent_classes import LatentClasses, Layout
from allsorts.core.arrays import Floats
from allsorts.core.sql import case, number, total
from allsorts.methods.mixture import MixtureAssigner
from allsorts.model.sql.gaps import BORDER, eliminated, find_gaps
from allsorts.model.sql.query import Query, named, products
from allsorts.space.reduction import Components


def mixture_scores(
    query: Query, assigner: MixtureAssigner, rows: str, columns: Sequence[str]
) -> str:
    """A table of each object's log odds for each class, as ``(n, k, score)``."""
    if reduction := assigner.reduction:
        columns = list(compress(columns, reduction.is_kept))
        if reduction.components:
            rows, columns = _components(query, reduction.components, rows, columns)
    layout, classes = _marginal(assigner.layout, assigner.classes, len(columns))
    numbers, scales = list(compress(columns, ~layout.is_level)), layout.scales[~layout.is_level]
    levels = list(compress(columns, layout.is_level))
    constants = {"base": classes.log_sizes, **named("l", classes.log_levels)}
    terms = [f"{hit} * c.l{at}" for at, hit in enumerate(_hits(layout, levels))]
    if classes.variances is not None:
        pulls, spreads = classes.means / scales, scales**2 / classes.variances
        constants |= named("m", pulls) | named("p", spreads / 2)
        constants |= named("c", np.log(classes.variances) / 2)
        terms += [
            f"COALESCE(-c.p{at} * (o.{x} - c.m{at}) * (o.{x} - c.m{at}) - c.c{at}, 0)"
            for at, x in enumerate(numbers)
        ]
    elif numbers and classes.precision is not None:
        pulls = classes.means @ classes.precision
        constants["base"] = classes.log_sizes - np.vecdot(classes.means, pulls) / 2
        constants |= named("w", pulls * scales)
        terms += products(numbers, "w")
    table = query.constants("classes", constants)
    score, source = total(["c.base", *terms]), f"{rows} AS o CROSS JOIN {table} AS c"
    if numbers and classes.precision is not None and not (reduction and reduction.components):
        precision = classes.precision * np.outer(scales, scales)
        solved = _gap_corrections(query, precision, rows, numbers, table)
        score += " - COALESCE(g.a, 0) / 2"
        source += f"\n  LEFT JOIN {solved} AS g ON g.n = o.n AND g.i = {BORDER} + c.k"
    return query.select("scores", ["o.n", "c.k", f"{score} AS score"], source)


def _marginal(layout: Layout, classes: LatentClasses, width: int) -> tuple[Layout, LatentClasses]:
    """The model of the first columns alone. Those after them are never levels."""
    layout = replace(layout, is_level=layout.is_level[:width], scales=layout.scales[:width])
    count, variances, precision = np.sum(~layout.is_level), classes.variances, classes.precision
    if precision is not None and count < len(precision):
        precision = np.linalg.inv(np.linalg.inv(precision)[:count, :count])
    variances = None if variances is None else variances[:, :count]
    means = classes.means[:, :count]
    return layout, replace(classes, means=means, variances=variances, precision=precision)


def _hits(layout: Layout, levels: Sequence[str]) -> list[str]:
    """An object's share in each level."""
    if layout.shares is None:
        return [case([(f"o.{x} > 0", 1)], otherwise=0) for x in levels]
    return [
        f"COALESCE((o.{x} - {number(none)}) / {number(whole - none)}, 0)"
        for x, none, whole in zip(levels, *layout.shares, strict=True)
    ]


def _picked(index: str, prefix: str, count: int) -> str:
    return case(((at, f"{prefix}{at}") for at in range(count)), of=index)


def _gap_corrections(
    query: Query, precision: Floats, rows: str, numbers: list[str], table: str
) -> str:
    """For each class, -rᵀ P⁻¹ r: P is the precision at the gaps, and r the gradient there."""
    listed = query.constants("precision", named("p", precision))
    gaps = find_gaps(query, rows, numbers, listed, [f"{total(products(numbers, 'p'))} AS own"])
    gradient = f"g.own - {_picked('g.k', 'c.w', len(numbers))}"
    pairs, by_class = f"{gaps.name} AS g", f"{gaps.name} AS g CROSS JOIN {table} AS c"
    entry, index = _picked("h.k", "g.p", len(numbers)), f"{BORDER} + c.k"
    blocks = [
        f"SELECT g.n, g.i, h.i AS j, {entry} AS a FROM {pairs} JOIN {gaps.name} AS h ON g.n = h.n",
        f"SELECT g.n, g.i, {index}, {gradient} FROM {by_class}",
        f"SELECT g.n, {index}, g.i, {gradient} FROM {by_class}",
        f"SELECT g.n, {index}, {index}, 0 FROM {by_class} WHERE g.i = 1",
    ]
    return eliminated(query, gaps, blocks)


def _components(
    query: Query, components: Components, rows: str, columns: Sequence[str]
) -> tuple[str, list[str]]:
    """A table of the components' scores, and its columns. Gaps go by Woodbury's identity."""
    directions, shrinkage = components.directions, 1 / (1 + components.ridges)
    each, scaled = range(len(shrinkage)), directions * components.scales[:, None]
    sums = [
        total(f"COALESCE({x}, 0) * {number(w)}" for x, w in zip(columns, column, strict=True))
        for column in scaled.T.astype(np.float32)
    ]
    plain = query.select(
        "plain", ["n", *columns, *(f"{sums[c]} AS t{c}" for c in each)], rows, once=True
    )

    def inner(left: str, right: str) -> str:
        return total(f"{left}{c} * {right}{c} * {number(shrinkage[c])}" for c in each)

    table = query.constants("directions", named("d", directions))
    gaps = find_gaps(query, plain, columns, table, [f"{inner('c.d', 'o.t')} AS expected"])
    listed = query.constants("components", {"shrinkage": shrinkage})
    entry = f"CASE WHEN g.i = h.i THEN 1 ELSE 0 END - ({inner('g.d', 'h.d')})"
    pairs, by_component = f"{gaps.name} AS g", f"{gaps.name} AS g CROSS JOIN {listed} AS c"
    blocks = [
        f"SELECT g.n, g.i, h.i AS j, {entry} AS a FROM {pairs} JOIN {gaps.name} AS h ON g.n = h.n",
        f"SELECT g.n, g.i, {BORDER} + c.k, {_picked('c.k', 'g.d', len(each))} FROM {by_component}",
        f"SELECT g.n, {BORDER}, g.i, g.expected FROM {pairs}",
        f"SELECT g.n, {BORDER}, {BORDER} + c.k, 0 FROM {by_component} WHERE g.i = 1",
    ]
    solved = eliminated(query, gaps, blocks)
    lost = [f"MAX(CASE WHEN j = {BORDER + c} THEN a END) AS a{c}" for c in each]
    corrections = query.select("corrections", ["n", *lost], f"{solved} GROUP BY n", once=True)
    scores = [f"o.t{c} - COALESCE(g.a{c}, 0) AS t{c}" for c in each]
    source = f"{plain} AS o LEFT JOIN {corrections} AS g ON g.n = o.n"
    return query.select("reduced", ["o.n", *scores], source, once=True), [f"t{c}" for c in each]
