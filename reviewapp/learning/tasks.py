from celery import shared_task

from reviewapp.learning import versions


@shared_task
def train_where_due() -> None:
    versions.train_where_due()
