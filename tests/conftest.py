import os
from pathlib import Path

import pytest
from hypothesis import settings

from allsorts.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The folder of public labelled data sets, which is not part of the project."""
    if not os.environ.get("ALLSORTS_DATA"):
        pytest.skip("set ALLSORTS_DATA to a folder of labelled data sets")
    return Path(os.environ["ALLSORTS_DATA"])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Write some files in an empty folder, and run a command there."""
    monkeypatch.chdir(tmp_path)

    def run(command, code=0, **files):
        for stem, text in files.items():
            Path(f"{stem}.csv").write_text(text)
        with pytest.raises(SystemExit) as stopped:
            main(command.split())
        printed = capsys.readouterr()
        assert stopped.value.code == code, printed.err
        return printed

    return run
