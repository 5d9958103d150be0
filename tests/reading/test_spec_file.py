import contextlib
import random
from dataclasses import replace

import pytest
from reading.readers import contents, read

from allsorts.core.errors import InputError
from allsorts.core.spec import Spec
from allsorts.schema.spec_file import read_spec, spec_text

TABLE = {
    "id": ["a", "b", "c"],
    'size "in" cm': [1.5, 2, 3],
    "pain": ["low", "high", "medium"],
    "answer": ["Y", "N", "Y"],
    "same": [1, 1, 1],
    "died": [0, 1, 0],
}
LABS = {"id": ["a", "a", "c"], "when": [1, 2, 1], "hb": [9, 8, 7]}
SPEC = Spec(
    outcomes=("died",),
    weights={"table": 2.0},
    settings={"labs": {"time": "when", "window": [0, 5]}, "answer": {"spelling": "plain"}},
    n_clusters=(2, 4),
    method_settings={"starts": 3},
    decimal=",",
    seed=7,
)


@pytest.fixture
def objects():
    return read(TABLE, named={"labs": LABS}, spec=SPEC)


def test_a_written_spec_reads_the_same_objects(objects, write):
    text = spec_text(objects)
    again = read(TABLE, named={"labs": LABS}, spec=read_spec(write(text, "spec.toml")))
    assert contents(again) == contents(objects)
    assert (list(again.left_out), list(again.outcomes)) == (["same"], ["died"])
    assert replace(again.spec, kinds={}, ignore=()) == objects.spec
    assert "pain = \"ordinal\"  # a scale from 'low' to 'high'" in text
    assert 'order = ["low", "medium", "high"]' in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "newer.*Upgrade"),
        ("version = true", "Write version = 1"),
        ("sede = 1", "Did you mean 'seed'"),
        ('seed = "1"', "seed"),
        ('ignore = "x"', "ignore"),
        ("n_clusters = [1, 2, 3]", "n_clusters"),
        ("[kinds]\nx = 1", "kinds"),
        ("[kinds", "not valid TOML"),
        ("", "no options"),
    ],
)
def test_bad_spec_files(write, text, message):
    with pytest.raises(InputError, match=message):
        read_spec(write(text, "spec.toml"))


def test_a_cut_or_altered_spec_is_used_or_refused_cleanly(objects, write):
    data, rng = spec_text(objects).encode(), random.Random(0)
    used = 0
    for _ in range(150):
        at = rng.randrange(len(data))
        altered = data[:at] + bytes([rng.randrange(256)]) + data[at + 1 :]
        for damaged in (data[:at], altered):
            with contextlib.suppress(InputError):
                read(TABLE, named={"labs": LABS}, spec=read_spec(write(damaged, "spec.toml")))
                used += 1
    assert 0 < used < 300
