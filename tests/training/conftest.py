from tests.learning.conftest import run_now, trainer  # noqa: F401
