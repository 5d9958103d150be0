import numpy as np
import pytest

import allsorts


@pytest.fixture(scope="session")
def own():
    """The unscaled distances of the last part of some inputs."""

    def own(*sources, **options):
        parts = allsorts.distances(allsorts.read(*sources, **options)).parts
        return np.asarray(list(parts.values())[-1])

    return own
