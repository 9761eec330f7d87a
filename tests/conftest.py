import os

import pytest
from hypothesis import HealthCheck, settings
from transformers import set_seed

from tests.hub_standin import HubStandin

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

MIRROR = os.environ.get("DISCRE_DATA_MIRROR")


# Every fixture and test starts from one seed, so that no random weights depend on which tests ran before.
@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup():
    set_seed(0)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call():
    set_seed(0)


@pytest.fixture(scope="session", autouse=True)
def no_downloads(tmp_path_factory):
    """Without a mirror, sources are looked for in an empty folder, so that no test goes to their real host."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISCRE_DATA_MIRROR", MIRROR or str(tmp_path_factory.mktemp("no_mirror")))
        yield


@pytest.fixture(scope="session")
def mirror():
    """The folder or URL of the real corpora. Tests that take this fixture are skipped without one."""
    return MIRROR or pytest.skip("DISCRE_DATA_MIRROR is not set")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with HubStandin() as standin:
        standin.connect(monkeypatch, tmp_path / "hub_home")
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # a shared client, which keeps its first address
        yield standin
