"""The consistency lab on the apple-pie task: each starter model, and what putting the text first saves."""

from benchmarks.kept import in_kept_instance

PARTS = {
    part: in_kept_instance(f"benchmarks.consistency.apple_pie:{part}", models=True)
    for part in ("small", "large", "order")
}
