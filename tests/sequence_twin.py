"""Optimal matching as the textbooks give it."""


def optimal_matching(one, other, indel=1, substitution=2):
    above = [indel * at for at in range(len(other) + 1)]
    for state in one:
        row = [above[0] + indel]
        for at, theirs in enumerate(other):
            replaced = above[at] + (0 if state == theirs else substitution)
            row.append(min(replaced, above[at + 1] + indel, row[at] + indel))
        above = row
    return above[-1]
