"""What a lead should know about the models that a project uses."""

from collections.abc import Sequence

from django.conf import settings

from pipeline.llm.server import ModelInfo
from reviewapp.projects.models import Project


def options(chosen: str, available: Sequence[ModelInfo] | None) -> list[tuple[str, str]]:
    """The server's models, and always the present choice. `available` is None while the server is away."""
    labels = {"": "No model"}
    for model in available or ():
        name = chosen if tagged(chosen) == model.name else model.name
        weak = "starter, weak" if model.name in settings.STARTER_MODELS else ""
        labels[name] = " · ".join(filter(None, (name, model.parameter_size, weak)))
    labels.setdefault(chosen, chosen if available is None else f"{chosen} · not on the server")
    return list(labels.items())


def cautions(project: Project, available: Sequence[ModelInfo] | None) -> list[str]:
    if not project.reader_model:
        return []
    families = {tagged(model.name): model.family for model in available or ()}
    reader = tagged(project.reader_model)
    others = {"second reader": project.second_model, "judge": project.judge_model}
    others = {role: tagged(name) for role, name in others.items() if name}
    chosen = dict.fromkeys((reader, *others.values()))
    found = []
    if available is not None:
        found += [
            f"The server does not have {name}, so a run cannot start."
            for name in chosen
            if name not in families
        ]
    if not settings.STARTER_MODELS.isdisjoint(chosen):
        found.append(
            "The starter models are weak: they are small enough to run without a GPU, and they miss and "
            "misread many mentions. Choose larger ones if your server can run them."
        )
    for role, name in others.items():
        if name == reader:
            found.append(
                f"The {role} is the same model as the reader, so it will repeat the reader's mistakes."
            )
        elif families.get(reader) and families.get(name) == families[reader]:
            found.append(
                f"The {role} is of the reader's family ({families[reader]}), so their mistakes may be alike."
            )
    return found


def tagged(name: str) -> str:
    """Ollama lists a model that was named without a tag as `name:latest`."""
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"
