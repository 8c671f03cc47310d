from tests.coding.conftest import coded, failing, posts  # noqa: F401
from tests.desk.conftest import caller  # noqa: F401
