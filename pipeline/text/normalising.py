"""The forms in which words are compared with the words of names, and how common a word is."""

import unicodedata
from functools import lru_cache

import regex
import simplemma
import Stemmer
from anyascii import anyascii

from pipeline.text.words import is_possessive, stem, words

LANGUAGE = "en"
# They only join a name's words. Negations and particles are left out, since they change its meaning.
_JOINERS = (
    "all an and any are as at be been by for from had has have her his in is it its my of on or our "
    "that the their these this those to was were with your"
)
_FUNCTION_WORDS = frozenset(_JOINERS.split())

_PIECE = regex.compile(r"\d+|\D+")
_LATIN = regex.compile(r"[\p{Latin}\p{M}]+")
_GREEK_LETTER = regex.compile(r"(?<!\p{Greek})\p{Greek}(?!\p{Greek})")
# A breve makes another letter of Cyrillic "и", so it stays.
_ACCENT = regex.compile(r"(?<=[\p{Greek}\p{Cyrillic}])[\u0300\u0301\u0308]+")
# X is left out, since it is more often a letter than ten.
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6, "vii": 7, "viii": 8, "ix": 9}
_ROMAN |= {f"x{numeral}": 10 + number for numeral, number in _ROMAN.items()}
_VERB_AND_ADJECTIVE_ENDINGS = ("ed", "ing", "er", "est")
_STEMMER = Stemmer.Stemmer(LANGUAGE)

Lemmas = tuple[str, ...]


@lru_cache(maxsize=2**17)
def lemmas_of_word(key: str) -> Lemmas:
    """Without accents, plurals or British spelling. Letters and digits part, so "B12" is "B-12"."""
    return tuple(_lemma(piece) for piece in _PIECE.findall(_GREEK_LETTER.sub(_spelled_out, key)))


def _spelled_out(letter: regex.Match[str]) -> str:
    return unicodedata.name(letter[0], letter[0]).split()[-1].lower().replace("lamda", "lambda")


def _lemma(piece: str) -> str:
    if piece in _ROMAN:
        return str(_ROMAN[piece])
    if not _LATIN.fullmatch(piece):
        return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", piece)))
    plain = anyascii(piece).lower() or piece
    # "Flushed" and "including" are not the names "Flushing" and "Included".
    if len(plain) > 3 and not plain.endswith(_VERB_AND_ADJECTIVE_ENDINGS):
        plain = simplemma.lemmatize(plain, LANGUAGE).lower()
    return stem(plain)


def lemmas(text: str) -> Lemmas:
    found = (token for token in words(text) if not is_possessive(text, token))
    return tuple(lemma for token in found for lemma in lemmas_of_word(token.key))


@lru_cache(maxsize=2**17)
def root(lemma: str) -> str:
    """The Snowball stem, which "drowsy" shares with "drowsiness"."""
    return str(_STEMMER.stemWord(lemma))


@lru_cache(maxsize=2**17)
def zipf(key: str) -> float:
    """How common a word is in the language: 3 is once in a million words, and 6 once in a thousand."""
    # Imported here, since pages never need its tables.
    from wordfreq import zipf_frequency

    return float(zipf_frequency(key, LANGUAGE))


def is_function_word(key: str) -> bool:
    return key in _FUNCTION_WORDS


@lru_cache(maxsize=2**17)
def is_common_word(key: str) -> bool:
    """Whether the dictionary has it in small letters, as it has "man" and not "Paris"."""
    return bool(simplemma.is_known(key, LANGUAGE) and simplemma.lemmatize(key, LANGUAGE).islower())
