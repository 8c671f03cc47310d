from pipeline.config import Config
from pipeline.learning.training_context import TrainingContext
from pipeline.vocabulary import Vocabulary
from reviewapp.vocabularies import loading
from tests.fakes import SYMPTOMS, ExactIndex, LetterEncoder


def test_in_training_a_short_menu_is_never_given_for_a_long_one():
    concepts = Vocabulary(SYMPTOMS)
    training = TrainingContext(Config(""), concepts, ExactIndex(concepts), LetterEncoder().encode, "")
    assert [len(training.nearest(["rash"], count)[0]) for count in (1, 5, 1)] == [1, 5, 1]


def test_a_worker_has_one_index_for_each_choice_of_branches(vocabulary):
    assert loading.index(vocabulary.vectors, ()) is loading.index(vocabulary.vectors, ())
    [menu] = loading.index(vocabulary.vectors, ("M:0",)).nearest(["rash"], 5)
    assert {line.code for line in menu} == {"M:0", "M:1"}
