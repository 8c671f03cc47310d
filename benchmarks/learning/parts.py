"""How much review the memory and the learner save. `accuracy` has the learner's own scores."""

from benchmarks.kept import in_kept_instance

PARTS = {
    "replay": in_kept_instance("benchmarks.learning.replay:measure", models=False),
    "held": in_kept_instance("benchmarks.learning.replay:held_records_alone", models=False),
}
