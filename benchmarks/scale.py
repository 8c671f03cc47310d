"""Speed at size: a large vocabulary, a million records, the platform's overhead, and more workers."""

from benchmarks import scale_desk, scale_workers
from benchmarks.kept import in_kept_instance

PARTS = {
    "vocabulary": in_kept_instance("scale_vocabulary", models=False),
    "step": scale_desk.step,
    "pages": scale_desk.pages,
    "crowd": scale_desk.crowd,
    "overhead": in_kept_instance("scale_overhead", models=False, function="without_a_model"),
    "model": in_kept_instance("scale_overhead", models=True, function="with_a_model"),
    "workers": scale_workers.measure,
}
