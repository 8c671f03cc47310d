"""The product's settings, cut off from any instance that the developer has running."""

import atexit
import os
import shutil
import tempfile

from tests.isolation import isolated_environment

_home = tempfile.mkdtemp(prefix="holdback-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
_isolated = isolated_environment(_home)
os.environ.clear()
os.environ.update(_isolated)

from reviewapp.settings import *  # noqa: E402, F403

# Hashing is slow on purpose, and tests make many users.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# So that it can be cleared before every test, those without a database too.
CACHES = CACHES | {"default": CACHES["process"]}  # noqa: F405
# Otherwise each test client scans the static files anew.
WHITENOISE_AUTOREFRESH = True
# Until a test starts services, no model server: nothing can listen on port 0.
OLLAMA_HOST = "http://127.0.0.1:0"
# The live server's threads would keep connections open, and the test database could not be dropped.
DATABASES["default"]["CONN_MAX_AGE"] = 0  # noqa: F405
