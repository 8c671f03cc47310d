import pytest

from pipeline.config import Config
from pipeline.track_record import Hits, Role, TrackRecord
from pipeline.verdicts import Judgement, JudgeOutcome
from reviewapp.desk.track_phrases import of_judgement


@pytest.mark.parametrize(
    ("opposed", "phrase"),
    [
        (Hits(10, 50), "When this judge objects here, it is right 8 times in 10."),
        (Hits(1, 50), "When this judge objects here, it is right at least 19 times in 20."),
        (Hits(45, 50), "In this project, this judge does not tell right from wrong."),
        (Hits(1, 4), ""),
    ],
)
def test_an_objection_comes_with_the_judges_track_record(opposed, phrase):
    measured = TrackRecord(
        Role.JUDGE, "built_in", supported=Hits(170 + 25 * (opposed.total < 9), 200), opposed=opposed
    )
    verdict = Judgement(JudgeOutcome.WRONG, by="built_in")
    assert of_judgement(Config("symptoms", track_records=(measured,)), verdict) == phrase
