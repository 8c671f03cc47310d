"""`starters` may guide a change, since it uses the first 20 posts. The others only score."""

from benchmarks.evidence import built_in, demo
from benchmarks.kept import in_kept_instance

PARTS = {
    "unlabelled": built_in.unlabelled,
    "learned": built_in.learned,
    "starters": in_kept_instance("benchmarks.evidence.models:starters", models=True),
    "posts": in_kept_instance("benchmarks.evidence.models:posts", models=True),
    "abstracts": in_kept_instance("benchmarks.evidence.models:abstracts", models=True),
    "seconds": in_kept_instance("benchmarks.evidence.released:seconds", models=True),
    "demo": demo.measure,
}
