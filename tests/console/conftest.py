from tests.consistency.conftest import start  # noqa: F401
from tests.learning.conftest import trainer  # noqa: F401
from tests.reports.conftest import go, worked  # noqa: F401
