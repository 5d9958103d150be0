import pytest

from allsorts.core.spec import Spec
from allsorts.io.sources import load_sheets


@pytest.fixture
def load(tmp_path):
    """The sheet of a source. Text or bytes are first saved under a name."""

    def load(source, name="t.csv", **options):
        if isinstance(source, str | bytes):
            (tmp_path / name).write_bytes(source.encode() if isinstance(source, str) else source)
            source = tmp_path / name
        return load_sheets([source], {}, Spec(**options))[0]

    return load
