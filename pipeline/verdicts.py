"""What each layer can say of one answer. Every verdict starts as "not run"."""

from dataclasses import dataclass
from enum import StrEnum


class Cause(StrEnum):
    """Why a model call gave nothing usable."""

    TIMEOUT = "timeout"
    TRUNCATED = "truncated"
    BAD_JSON = "bad_json"
    REFUSED = "refused"
    TOO_LONG = "too_long"
    SERVER_ERROR = "server_error"

    @property
    def phrase(self) -> str:
        return {
            Cause.TIMEOUT: "the model took too long",
            Cause.TRUNCATED: "the model's reply was cut off",
            Cause.BAD_JSON: "the model's reply was not in the form asked for",
            Cause.REFUSED: "the model gave an empty reply",
            Cause.TOO_LONG: "the prompt does not fit the model's context",
            Cause.SERVER_ERROR: "the model server reported an error",
        }[self]


class CheckOutcome(StrEnum):
    ACCEPT = "accept"
    BAND = "band"
    REJECT = "reject"
    NOT_RUN = "not_run"


class Rejection(StrEnum):
    UNKNOWN_CODE = "unknown_code"
    NOT_IN_TEXT = "not_in_text"
    OUTSIDE_BRANCHES = "outside_branches"


@dataclass(frozen=True, slots=True)
class Check:
    outcome: CheckOutcome = CheckOutcome.NOT_RUN
    """ACCEPT is strict: the words are one of the concept's names."""
    rejection: Rejection | None = None
    lenient: bool = False
    """The words are a name once word order, plurals and extra words are set aside."""
    unique: bool = False
    """The accepted name belongs to this concept only."""
    settled: bool = False
    """People gave these words this answer in two documents, and never another."""
    retired: bool = False
    contested: bool = False
    """People's decisions on these words conflict, or give them another answer."""
    confirmed: int = 0
    """In how many documents people gave these words this answer."""
    contradicted: int = 0


class CorrectionOutcome(StrEnum):
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    COULD_NOT_RUN = "could_not_run"
    NOT_RUN = "not_run"


@dataclass(frozen=True, slots=True)
class Correction:
    outcome: CorrectionOutcome = CorrectionOutcome.NOT_RUN
    cause: Cause | None = None


class VoteKind(StrEnum):
    CONCEPT = "concept"
    NONE_ON_MENU = "none_on_menu"
    NOT_FOUND = "not_found"
    """The voter does not find the mention: not at all, or not with these boundaries."""
    ABSTAINED = "abstained"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Vote:
    kind: VoteKind
    code: str = ""
    cause: Cause | None = None
    by: str = ""
    """The voter's name."""

    @property
    def choice(self) -> tuple[VoteKind, str]:
        """What was voted for, whoever voted."""
        return self.kind, self.code

    @property
    def is_cast(self) -> bool:
        return self.kind not in (VoteKind.FAILED, VoteKind.ABSTAINED)


class VotingOutcome(StrEnum):
    UNANIMOUS = "unanimous"
    MAJORITY = "majority"
    """Most votes are for the answer, but not all."""
    OUTVOTED = "outvoted"
    """Most votes agree on something else."""
    SPLIT = "split"
    """No choice has most of the voters, those that abstained included."""
    COULD_NOT_RUN = "could_not_run"
    NOT_RUN = "not_run"


@dataclass(frozen=True, slots=True)
class Voting:
    outcome: VotingOutcome = VotingOutcome.NOT_RUN
    votes: tuple[Vote, ...] = ()


class JudgeOutcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    NOT_ON_MENU = "not_on_menu"
    NOT_A_MENTION = "not_a_mention"
    """Not at all, or not with these boundaries."""
    COULD_NOT_RUN = "could_not_run"
    NOT_RUN = "not_run"


@dataclass(frozen=True, slots=True)
class Judgement:
    outcome: JudgeOutcome = JudgeOutcome.NOT_RUN
    line: int | None = None
    """The menu line, counted from 1, that the judge prefers to a wrong answer."""
    reason: str = ""
    cause: Cause | None = None
    by: str = ""
    """The judge's name. Empty if none was asked."""
    probability: float | None = None
    """That the record is right. None if the judge's server gives no odds."""

    @property
    def objects(self) -> bool:
        return self.outcome not in (JudgeOutcome.RIGHT, JudgeOutcome.COULD_NOT_RUN, JudgeOutcome.NOT_RUN)
