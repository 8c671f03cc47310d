"""The web application, for gunicorn."""

import gc
import os

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings")

if not settings.SECRET_KEY_IS_KEPT:
    raise ImproperlyConfigured("Set HOLDBACK_SECRET_KEY, or serve the pages with `holdback up`.")

application = get_wsgi_application()

# Import every view now, so that a fault stops the start and the first visitor does not wait.
get_resolver().url_patterns  # noqa: B018
# The collector would otherwise go through all that was imported, in the middle of somebody's request.
gc.freeze()
