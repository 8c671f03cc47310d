import json
from contextlib import closing
from pathlib import Path

import pytest

from tests.instance import Instance
from tests.isolation import CHECKOUT
from tests.stack.test_backups import inside

OPEN = """
    import json
    from django.conf import settings
    from reviewapp.stack.database import migrate
    from tests.releases import contents
    migrate()
    settings.OLLAMA_HOST, settings.ENCODER_URL = "http://127.0.0.1:0", ""
    print(json.dumps(contents.{reading}))
"""


@pytest.mark.parametrize("backup", sorted(Path(__file__).parent.glob("*.tar")), ids=lambda path: path.stem)
def test_what_a_release_stored_opens_whole(backup):
    stored = json.loads(backup.with_suffix(".json").read_text(encoding="utf-8"))
    reading = f"of_every_page({stored['pages']!r})" if "pages" in stored else "of_a_trained_learner()"
    with closing(Instance(PYTHONPATH=str(CHECKOUT))) as instance:
        instance.holdback("restore", backup)
        found = json.loads(inside(instance, OPEN.format(reading=reading)).splitlines()[-1])
    assert found == stored["contents"]
