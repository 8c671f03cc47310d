"""The judges. The first that is on gives the verdict. A new one is a module and a line here."""

from pipeline.config import Config
from pipeline.judges import model
from pipeline.judges.protocol import Judge
from pipeline.verdicts import Judgement

JUDGES: list[Judge] = [
    model.JUDGE,
]


def judge_in(config: Config) -> Judge | None:
    return next((judge for judge in JUDGES if judge.is_on(config)), None)


def judge_of(judgement: Judgement) -> Judge | None:
    return next((judge for judge in JUDGES if judge.name == judgement.by), None)
