import signal

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from tests.isolation import CHECKOUT

pytest_plugins = ["tests.services", "tests.browser", "tests.installing", "tests.cast", "tests.task_kinds"]

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

hypothesis_settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which lies beside the checkout."""
    folder = CHECKOUT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared")
    return folder
