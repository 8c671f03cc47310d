"""The Celery application. Its settings are the CELERY_ names in reviewapp/settings.py."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.settings")

app = Celery("holdback")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
