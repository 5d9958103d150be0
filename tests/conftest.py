import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The folder of public labelled data sets, which is not part of the project."""
    if not os.environ.get("ALLSORTS_DATA"):
        pytest.skip("set ALLSORTS_DATA to a folder of labelled data sets")
    return Path(os.environ["ALLSORTS_DATA"])
