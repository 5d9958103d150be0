"""Many groups of unequal size among synthetic vectors of 384 numbers, with the count chosen.

python benchmarks/many.py
"""

import time

from synthetic import many_groups

import allsorts
from allsorts.algorithms.scores import adjusted_rand

ROWS, WIDTH, IMBALANCE = 100_000, 384, 20
CASES = (20, 20), (80, 20), (80, 12), (300, 20)  # groups, and deviations between neighbours

if __name__ == "__main__":
    allsorts.cluster(many_groups(2000, 20, 8, 10, 0)[0])  # to compile the kernels
    print("| Groups | Deviations apart | Found | ARI | Time |\n|--:|--:|--:|--:|--:|")
    for count, separation in CASES:
        vectors, groups = many_groups(ROWS, count, WIDTH, separation, 1000, IMBALANCE)
        start = time.perf_counter()
        result = allsorts.cluster(allsorts.read({"id": range(ROWS)}, vectors))
        seconds, score = time.perf_counter() - start, adjusted_rand(groups, result.labels)
        print(f"| {count} | {separation} | {result.n_clusters} | {score:.3f} | {seconds:.1f} s |")
