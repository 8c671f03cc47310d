"""Notices when Ollama runs a model on the CPU of a machine that has a GPU. Ollama itself does so silently."""

from contextlib import suppress

from django.conf import settings

from reviewapp.stack import default_models, ollama_client
from reviewapp.stack.plan import StackPlan


def warnings(plan: StackPlan, *, load: str = "") -> list[str]:
    """One for each model in memory that is not wholly on the GPU. `load` names one to bring there first."""
    if not (plan.embeds("ollama") and default_models.gpu_memory_mib()):
        return []
    client = ollama_client.connect(timeout=settings.MODEL_TIMEOUT)
    # A model that is absent or does not load is reported where it is needed.
    with suppress(*ollama_client.SERVER_ERRORS):
        if load and not client.ps().models:
            client.generate(load)
        return [
            _warning(each.model or "", (each.size_vram or 0) / each.size)
            for each in client.ps().models
            if each.size and (each.size_vram or 0) < each.size
        ]
    return []


def _warning(name: str, share_on_gpu: float) -> str:
    if share_on_gpu:
        return f"Only {int(100 * share_on_gpu)}% of {name} fits on the GPU, so it will be slow."
    return (
        f"This machine has a GPU, but {name} runs on the CPU, so it will be slow. `holdback logs ollama` "
        "may say why. You can also install Ollama yourself, and set OLLAMA_HOST."
    )
