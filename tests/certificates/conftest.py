from tests.audits.conftest import run  # noqa: F401
