"""The rules of reviewing as docs/reviewing.md gives them, for one document, with no database.

A place is its words. Every held record is reviewed twice, or none is.
"""

from dataclasses import dataclass, field

PICK = "S:1"


@dataclass(eq=False)
class Review:
    id: int
    person: str
    asked: tuple[str, ...]
    mentions: dict[str, str]
    """The code at each place."""
    blind: bool = False
    adjudication: bool = False
    replaces: list["Review"] = field(default_factory=list)

    @property
    def places(self):
        return {*self.asked, *self.mentions}


@dataclass(eq=False)
class Completion:
    id: int
    vouched_for: list[Review]


def sides(group):
    """Each person's final mentions, the first reviewer's first."""
    found = {}
    for review in group:
        found.setdefault(review.person, {}).update(review.mentions)
    return list(found.values())


def disputed(group):
    return any(side != sides(group)[0] for side in sides(group))


class Rules:
    def __init__(self, held, shipped, twice):
        self.records = dict.fromkeys(held, "held") | dict.fromkeys(shipped, "shipped")
        self.twice, self.made, self.completions, self.undone = twice, [], [], set()
        self.answers = {}
        """The first review that each second review answered."""

    @property
    def live(self):
        standing = [each for each in self.made if each.id not in self.undone]
        return [each for each in standing if not any(each in other.replaces for other in standing)]

    def _pairs(self):
        """Reviews of one record, and the first reviews that still wait for a second."""
        live = self.live
        pairs = [{self.answers[each], each} for each in live if self.answers.get(each) in live]
        waiting = [each for each in live if each.blind and not any(each in pair for pair in pairs)]
        while more := [
            {first, other}
            for first in waiting
            for other in live
            if first.asked[0] in other.places and (other.person != first.person or other not in waiting)
        ]:
            pairs += more
            waiting = [each for each in waiting if not any(each in pair for pair in more)]
        return pairs, waiting

    @property
    def waiting(self):
        return self._pairs()[1]

    def hidden_from(self, person):
        return [each for each in self.waiting if person and each.person != person]

    def seen_by(self, person):
        """With no person, as exports see it."""
        hidden = self.hidden_from(person)
        return [each for each in self.live if each not in hidden]

    def is_complete(self, person=None):
        return not self.hidden_from(person) and any(each.id not in self.undone for each in self.completions)

    def groups(self, person=None):
        pairs, waiting = self._pairs()
        known = [each for each in self.live if each not in waiting]
        pairs += [{a, b} for a in known for b in known if a.blind and a.mentions.keys() & b.mentions.keys()]
        groups = [{each} for each in self.seen_by(person)]
        for pair in pairs:
            joined = set().union(*(group for group in groups if group & pair))
            groups = [*(group for group in groups if not group & pair), joined]
        return [sorted(group, key=lambda each: each.id) for group in groups]

    def group_of(self, review_id):
        return next(group for group in self.groups() if review_id in [each.id for each in group])

    def mentions(self, person=None):
        """The state and code at each place."""
        groups, waiting = self.groups(person), self.waiting
        in_force = [
            r for group in groups if not disputed(group) for r in group if r.person == group[0].person
        ]
        in_force.sort(key=lambda r: (1, -r.id) if r in waiting else (2 * (r.blind or r.adjudication), r.id))
        found = {place: ("reviewed", code) for each in in_force for place, code in each.mentions.items()}
        found |= {r.asked[0]: ("disputed", PICK) for g in groups if disputed(g) for r in g if r.blind}
        return found | {place: (self.records[place], PICK) for place in self.undecided(person)}

    def undecided(self, person):
        decided = {place for each in self.seen_by(person) for place in each.places}
        return [] if self.is_complete(person) else [place for place in self.records if place not in decided]

    def answer(self, review_id, person, place, mentions):
        review = Review(review_id, person, (place,), mentions, self.twice and self.records[place] == "held")
        if first := next((each for each in self.hidden_from(person) if each.asked[0] == place), None):
            self.answers[review] = first
        self._make(review, mentions)

    def add(self, review_id, person, place, code):
        own = [each for each in self.waiting if (each.person, each.asked[0]) == (person, place)]
        if own:
            mentions = own[0].mentions | {place: code}
            self.made.append(Review(review_id, person, own[0].asked, mentions, blind=True, replaces=own))
        elif place in self.undecided(person):
            self.answer(review_id, person, place, {place: code})
        else:
            self._make(Review(review_id, person, (), {place: code}), [place])

    def change(self, review_id, person, seen, place, mentions, last_word=False):
        group = self.group_of(seen)
        before = {} if disputed(group) else sides(group)[0]
        asked = dict.fromkeys([*(words for each in group for words in each.asked), place])
        kept = {words: code for words, code in before.items() if words != place}
        review = Review(review_id, person, tuple(asked), kept | mentions, replaces=group)
        review.adjudication = disputed(group) or any(each.adjudication for each in group)
        review.blind = group[0] in self.waiting and not last_word
        self._make(review, [words for words in mentions if not any(words in r.mentions for r in group)])

    def _make(self, review, new_places):
        """A mention on rejected words replaces the rejection."""
        for place in new_places:
            there = [g for g in self.groups(review.person) if any(place in each.places for each in g)]
            if there and not any(place in each.mentions for group in there for each in group):
                newest = max(there, key=lambda group: max(r.id for r in group if place in r.asked))
                if not any(sides(newest)) and newest[0] not in review.replaces:
                    review.replaces = [*review.replaces, *newest]
                    review.asked += tuple(words for each in newest for words in each.asked)
        self.made.append(review)
