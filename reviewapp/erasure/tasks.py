from celery import shared_task

from reviewapp.exports import stored
from reviewapp.learning import weights
from reviewapp.projects import stored_files


@shared_task
def remove_leftovers() -> None:
    """A process that is killed leaves files that no row names, so that no erasure would find their text."""
    stored_files.remove_leftovers()
    stored.remove_leftovers()
    weights.remove_leftovers()
