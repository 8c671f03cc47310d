"""The judges. Of each kind, the first that is on gives the verdict. A new one is a module and a line here."""

from pipeline.config import Config
from pipeline.judges import built_in, model
from pipeline.judges.protocol import Judge
from pipeline.track_record import Role
from pipeline.verdicts import Judgement

JUDGES: list[Judge] = [
    model.JUDGE,
    built_in.JUDGE,
]


def judge_in(config: Config, *, language_model: bool | None = None) -> Judge | None:
    """By default, the one that fills `Record.judgement`."""
    kind = config.reader is not None if language_model is None else language_model
    asked = (judge for judge in JUDGES if Role.JUDGE.key(judge.name) not in config.left_out)
    return next((judge for judge in asked if judge.language_model is kind and judge.is_on(config)), None)


def judge_of(judgement: Judgement) -> Judge | None:
    return next((judge for judge in JUDGES if judge.name == judgement.by), None)


def is_built_in(judgement: Judgement) -> bool:
    return (judge := judge_of(judgement)) is not None and not judge.language_model
