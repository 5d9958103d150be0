"""100,000 synthetic vectors of 384 numbers in 80 groups, beside the tools made for such data.

    python benchmarks/vectors.py [given|chosen [N_OBJECTS]]

With the count given the peers are scikit-learn's KMeans and faiss, and with it chosen EVoC, all
with their defaults. allsorts reads the array both as a table of 384 fields and as one side input.
"""

import sys
from functools import partial

from sklearn.metrics import adjusted_rand_score
from synthetic import many_groups
from timing import Row, print_ratios, race

import allsorts

GROUPS, WIDTH, SEPARATION, IMBALANCE = 80, 384, 20, 20


def scikit_learn(vectors):
    from sklearn.cluster import KMeans

    return KMeans(GROUPS, random_state=0).fit_predict(vectors)


def faiss(vectors):
    from faiss import Kmeans

    model = Kmeans(WIDTH, GROUPS, min_points_per_centroid=1)  # which only silences a warning
    model.train(vectors)
    return model.assign(vectors)[1]


def evoc(vectors):
    from evoc import EVoC

    return EVoC().fit_predict(vectors)


def as_table(vectors, **options):
    return allsorts.cluster(vectors, **options).labels


def as_side_input(vectors, **options):
    objects = allsorts.read({"id": range(len(vectors))}, vectors)
    return allsorts.cluster(objects, **options).labels


MODES = {  # allsorts' options, each peer with the target against it, and how many runs are timed
    "given": (
        {"n_clusters": GROUPS, "method": "kmeans"},
        {"KMeans": (scikit_learn, 3), "faiss": (faiss, None)},
        2,
    ),
    "chosen": ({}, {"EVoC": (evoc, 2)}, 1),
}


def main(mode, n_objects=100_000):
    vectors, groups = many_groups(int(n_objects), GROUPS, WIDTH, SEPARATION, 1000, IMBALANCE)
    options, peers, repeats = MODES[mode]
    own = {"table": partial(as_table, **options), "side input": partial(as_side_input, **options)}
    rivals = {name: run for name, (run, _) in peers.items()} | own
    timed = race({name: partial(run, vectors) for name, run in rivals.items()}, repeats)
    scores = {name: adjusted_rand_score(groups, each.answer) for name, each in timed.items()}
    rows = [
        Row(
            f"Count {mode}, as a {form} (ARI {scores[form]:.3f})",
            f"{peer} (ARI {scores[peer]:.3f})",
            timed[peer].seconds,
            timed[form].seconds,
            target,
        )
        for peer, (_, target) in peers.items()
        for form in own
    ]
    print_ratios(rows)


if __name__ == "__main__":
    for each in sys.argv[1:2] or MODES:
        main(each, *sys.argv[2:])
