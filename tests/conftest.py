import pytest
from hypothesis import HealthCheck, settings
from support import Folder

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def caches(tmp_path_factory):
    """Keep the tests away from the user's cache and settings, and compile the judge only once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        # Otherwise many tests would leave a compiler running that writes a header of 120MB.
        patch.setenv("JUDGE_PRECOMPILE", "off")
        yield


@pytest.fixture
def problem(tmp_path):
    """A problem with the case `1` (input `1 2`, answer `3`), time to spare, and no solution."""
    folder = Folder(tmp_path / "problem")
    folder.configure("time_limit: 20s")
    folder.case("1", "1 2\n", "3\n")
    return folder
