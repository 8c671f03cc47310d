"""The Django project: one small app a subject."""
