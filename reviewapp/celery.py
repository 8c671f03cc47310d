"""The Celery application. Its settings are the CELERY_ names in reviewapp/settings.py."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings")
# Celery prefers this to any setting. Left over from another project, it would take our jobs there.
os.environ.pop("CELERY_BROKER_URL", None)

app = Celery("holdback")
app.config_from_object("django.conf:settings", namespace="CELERY")
