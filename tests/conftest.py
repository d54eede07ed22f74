"""Settings for the whole suite."""

from hypothesis import HealthCheck, settings

from tests import support

# The same examples on every run. No deadline, since a kernel's first call compiles it.
settings.register_profile(
    "punnet",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("punnet")


def pytest_addoption(parser):
    parser.addoption("--no-public-data", action="store_true", help="skip the tests that read public data sets")


def pytest_configure(config):
    if config.getoption("--no-public-data"):
        support.DATA = support.DATA / "absent"
