from pipeline.config import Config
from pipeline.learning.training_context import TrainingContext
from pipeline.vocabulary import Vocabulary
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.cached_index import CachedIndex
from tests.fakes import SYMPTOMS, ExactIndex, LetterEncoder


class WatchedIndex(ExactIndex):
    def __init__(self):
        super().__init__(Vocabulary(SYMPTOMS))
        self.asked = []

    def nearest(self, texts, count):
        self.asked += texts
        return super().nearest(texts, count)


def test_only_the_phrases_that_were_used_last_are_remembered():
    index = CachedIndex(watched := WatchedIndex(), size=2)
    for text in ("rash", "cold", "rash", "ache", "rash", "cold"):
        index.nearest([text], 3)
    assert watched.asked == ["rash", "cold", "ache", "cold"]


def test_a_question_larger_than_the_cache_is_answered_whole():
    menus = CachedIndex(WatchedIndex(), size=1).nearest(["rash", "ache", "rash", "nausea"], 1)
    assert [menu[0].code for menu in menus] == ["S:6", "S:7", "S:6", "S:5"]


def test_a_short_menu_is_never_given_for_a_long_one():
    training = TrainingContext(Config(""), Vocabulary(SYMPTOMS), WatchedIndex(), LetterEncoder().encode, "")
    for index in (CachedIndex(WatchedIndex()), training):
        assert [len(index.nearest(["rash"], count)[0]) for count in (1, 5, 1)] == [1, 5, 1]


def test_a_worker_has_one_index_for_each_choice_of_branches(vocabulary):
    assert loading.index(vocabulary.vectors, ()) is loading.index(vocabulary.vectors, ())
    [menu] = loading.index(vocabulary.vectors, ("M:0",)).nearest(["rash"], 5)
    assert {line.code for line in menu} == {"M:0", "M:1"}
