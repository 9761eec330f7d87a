import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mirror():
    """The folder or URL of the real corpora. Tests that take this fixture are skipped without one."""
    return os.environ.get("DISCRE_DATA_MIRROR") or pytest.skip("DISCRE_DATA_MIRROR is not set")
