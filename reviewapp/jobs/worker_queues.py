from enum import StrEnum


class WorkerQueue(StrEnum):
    """Each has a worker of its own, so none can starve another."""

    CONTROL = "control"
    FILES = "files"
    ENCODING = "encoding"
    TRAINING = "training"
    MODELS = "models"
