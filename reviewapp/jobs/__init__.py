"""Background work whose truth is a row in Postgres. Celery only carries the nudge."""
