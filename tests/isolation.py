"""Keeps tests away from the developer's own instance, while they share what is slow to download."""

import os
from pathlib import Path

import platformdirs

CHECKOUT = Path(__file__).resolve().parent.parent

# Under root, Postgres's user must be able to reach the programs.
CACHE = (
    Path("/var/cache/holdback-tests") if os.geteuid() == 0 else platformdirs.user_cache_path("holdback-tests")
)

_SERVICES = ("DATABASE_URL", "REDIS_URL", "ENCODER_URL")


def isolated_environment(home):
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in _SERVICES and not name.startswith(("HOLDBACK_", "OLLAMA_", "CELERY_", "DJANGO_ALLOW_"))
    }
    return kept | {
        "HOLDBACK_HOME": str(home),
        "HOLDBACK_PROGRAMS": str(CACHE / "programs"),
        # One source, so that the tests meet the same models on every machine.
        "HOLDBACK_PULL_STARTERS": "false",
        # Tests run side by side, and torch's threads are far slower when they wait for a core.
        "OMP_NUM_THREADS": "1",
        # Adapting takes minutes. Its own tests turn it on.
        "HOLDBACK_ADAPT": "false",
    }
