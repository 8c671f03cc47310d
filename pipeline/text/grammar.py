"""The small words and the endings of each supported language."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Grammar:
    """The defaults are those of a language of which nothing is known."""

    function_words: frozenset[str] = frozenset()
    """They only join a name's words. Negations and particles are left out, since they change its meaning."""
    ands: frozenset[str] = frozenset()
    ors: frozenset[str] = frozenset()
    prepositions: frozenset[str] = frozenset()
    directions: frozenset[str] = frozenset()
    """Words around which the order matters, as in "left to right"."""
    inside: str = ""
    """The word between a place and the larger one in which it lies."""
    endings: tuple[tuple[str, str], ...] = ()
    """Patterns and their replacements, which give a noun's forms one spelling. It need not be a word."""
    uses_dictionary: bool = True
    """False where the dictionary takes too many plurals for verbs, as it does "erupciones"."""
    own_letters: str = ""
    """Letters whose marks are not accents: "año" is not "ano"."""
    capitalises_nouns: bool = False
    head_first: bool = False
    """A noun stands before its adjectives, so "dolor muscular y articular" shares its first word."""

    @property
    def conjunctions(self) -> frozenset[str]:
        return self.ands | self.ors | {"&"}

    @property
    def joiners(self) -> frozenset[str]:
        return self.conjunctions | {",", "/"}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_GRAMMARS = {
    "en": Grammar(
        _set(
            "all an and any are as at be been by for from had has have her his in is it its my of on or our "
            "that the their these this those to was were with your"
        ),
        ands=_set("and"),
        ors=_set("or nor"),
        prepositions=_set("in of on to at for with"),
        directions=_set("to from"),
        inside="in",
    ),
    "de": Grammar(
        _set(
            "alle als am an auf aus bei beim das dem den der des die diese dieser dieses durch ein eine "
            "einem einen einer eines es für habe haben hat hatte ihr ihre im in ist mein meine mit oder sein "
            "seine sind und vom von war waren zu zum zur"
        ),
        ands=_set("und sowie"),
        ors=_set("oder noch bzw"),
        prepositions=_set("am an auf bei beim der des im in mit vom von"),
        directions=_set("nach"),
        inside="in",
        # The dictionary lacks many compounds. In a long word, an ending is seldom part of the stem.
        endings=((r"(?<=[aou])e", ""), (r"(?<=\w{7})(?:e[mns]?|(?<=e[lr])n|(?<!s)s)$|(?<=\w{3})e$", "")),
        capitalises_nouns=True,
    ),
    "es": Grammar(
        _set(
            "al con de del el en era es esta este estos fue ha han la las lo los mi mis para por que se son "
            "su sus todo todos un una unas unos y"
        ),
        ands=_set("y e"),
        ors=_set("o u ni"),
        prepositions=_set("a al con de del en por"),
        directions=_set("hacia"),
        inside="en",
        endings=((r"ces$", "z"), (r"s$", ""), (r"(?<=[aeiou][djlnrs])e$", ""), (r"(?<=\w{3})s$", "")),
        uses_dictionary=False,
        own_letters="ñ",
        head_first=True,
    ),
    "fr": Grammar(
        _set(
            "à au aux avec ce ces cette dans de des du en est et l la le les ma mes mon ont ou par pour que "
            "qui sa ses son sont sur tous tout un une"
        ),
        ands=_set("et"),
        ors=_set("ou ni"),
        prepositions=_set("à au aux avec d dans de des du en sur"),
        directions=_set("vers"),
        inside="en",
        endings=((r"(?<!e)aux$", "al"), (r"s$|(?<=[ae]u|\w\wou)x$", "")),
        uses_dictionary=False,
        head_first=True,
    ),
}


def grammar_of(language: str) -> Grammar:
    return _GRAMMARS.get(language, Grammar())
