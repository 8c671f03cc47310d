"""The forms in which words are compared with the words of names, and how common a word is."""

import unicodedata
from functools import cache, cached_property, lru_cache

import regex
import simplemma
import Stemmer
from anyascii import anyascii

from pipeline.text.grammar import grammar_of
from pipeline.text.words import is_possessive, stem, stems, words

_PIECE = regex.compile(r"\d+|\D+")
_LATIN = regex.compile(r"[\p{Latin}\p{M}]+")
_GREEK_LETTER = regex.compile(r"(?<!\p{Greek})\p{Greek}(?!\p{Greek})")
# A breve makes another letter of Cyrillic "и", so it stays.
_ACCENT = regex.compile(r"(?<=[\p{Greek}\p{Cyrillic}])[\u0300\u0301\u0308]+")
# X is left out, since it is more often a letter than ten.
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6, "vii": 7, "viii": 8, "ix": 9}
_ROMAN |= {f"x{numeral}": 10 + number for numeral, number in _ROMAN.items()}
_VERB_AND_ADJECTIVE_ENDINGS = ("ed", "ing", "er", "est")
_SHORTEST_INFLECTED = 4
_CACHED_WORDS = 2**17
# The libraries' own codes, where they are not those of ISO 639-1.
_DICTIONARY_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
_FREQUENCY_CODES = {"no": "nb", "bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}
_STEMMER_CODES = {"nb": "no", "nn": "no"}
# wordfreq needs a word segmenter for these, which is not installed.
_SEGMENTED = ("ja", "ko", "zh")

Lemmas = tuple[str, ...]


class Normaliser:
    """For one language. A step that the libraries lack for the language leaves words as they are."""

    def __init__(self, language: str) -> None:
        self.language, self.grammar = language, grammar_of(language)
        self._endings = [(regex.compile(pattern), new) for pattern, new in self.grammar.endings]
        self._dictionary_code = _DICTIONARY_CODES.get(language, language)
        self._frequency_code = _FREQUENCY_CODES.get(language, language)
        try:
            self._stemmer = Stemmer.Stemmer(_STEMMER_CODES.get(language, language))
        except KeyError:
            self._stemmer = None
        # The caches belong to the instance, since a word's forms differ from language to language.
        self.lemmas_of_word = lru_cache(_CACHED_WORDS)(self._lemmas_of_word)
        self.root = lru_cache(_CACHED_WORDS)(self._root)
        self.zipf = lru_cache(_CACHED_WORDS)(self._zipf)
        self.is_common_word = lru_cache(_CACHED_WORDS)(self._is_common_word)

    @property
    def has_stemmer(self) -> bool:
        return self._stemmer is not None

    @cached_property
    def has_dictionary(self) -> bool:
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        return self._dictionary_code in SUPPORTED_LANGUAGES

    @cached_property
    def has_frequencies(self) -> bool:
        # Imported late here and below, since most pages never need it.
        from wordfreq import available_languages

        return self.language not in _SEGMENTED and self._frequency_code in available_languages()

    def lemmas(self, text: str) -> Lemmas:
        found = (token for token in words(text) if not is_possessive(text, token))
        return tuple(lemma for token in found for lemma in self.lemmas_of_word(token.key))

    def stems(self, text: str) -> Lemmas:
        """A text's words, with case, punctuation, plurals and spelling set aside."""
        return self.lemmas(text)

    def is_function_word(self, key: str) -> bool:
        return key in self.grammar.function_words

    def _lemmas_of_word(self, key: str) -> Lemmas:
        """Without accents, plurals or regional spelling. Letters and digits part, so "B12" is "B-12"."""
        pieces = _PIECE.findall(_GREEK_LETTER.sub(_spelled_out, key))
        return tuple(str(_ROMAN[piece]) if piece in _ROMAN else self._lemma(piece) for piece in pieces)

    def _lemma(self, piece: str) -> str:
        if self.is_function_word(piece):
            return piece
        if len(piece) < _SHORTEST_INFLECTED:
            return self._plain(piece)
        if self.grammar.uses_dictionary and self.has_dictionary:
            written = piece.capitalize() if self.grammar.capitalises_nouns else piece
            piece = simplemma.lemmatize(written, self._dictionary_code).lower()
        piece = self._plain(piece)
        for pattern, replacement in self._endings:
            piece = pattern.sub(replacement, piece)
        return piece

    def _plain(self, piece: str) -> str:
        if not _LATIN.fullmatch(piece):
            return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", piece)))
        kept = self.grammar.own_letters
        return "".join(letter if letter in kept else anyascii(letter) for letter in piece).lower() or piece

    def _root(self, lemma: str) -> str:
        """The Snowball stem, which "drowsy" shares with "drowsiness"."""
        return str(self._stemmer.stemWord(lemma)) if self._stemmer else lemma

    def _zipf(self, key: str) -> float:
        """How common a word or a lemma is: 3 is once in a million words, and 6 once in a thousand."""
        from wordfreq import zipf_frequency

        if not self.has_frequencies:
            return 0.0
        return float(max(zipf_frequency(each, self._frequency_code) for each in self._spellings(key)))

    def _is_common_word(self, key: str) -> bool:
        """Whether the dictionary has it in small letters, as it has "man" and not "Paris"."""
        code = self._dictionary_code
        return self.has_dictionary and any(
            simplemma.is_known(each, code)
            and (self.grammar.capitalises_nouns or simplemma.lemmatize(each, code).islower())
            for each in self._spellings(key)
        )

    def _spellings(self, key: str) -> set[str]:
        """A lemma has lost its accents, and perhaps its ending, so the libraries may not know it."""
        return {key, self._usual_spellings.get(key, key)}

    @cached_property
    def _usual_spellings(self) -> dict[str, str]:
        from wordfreq import iter_wordlist

        usual: dict[str, str] = {}
        for word in iter_wordlist(self._frequency_code, "small") if self.has_frequencies else ():
            usual.setdefault(self._lemma(word), word)
        return usual


class _English(Normaliser):
    """Stored learners and the fitted weights rest on these forms, so they must not change."""

    def stems(self, text: str) -> Lemmas:
        return stems(text)

    def _lemma(self, piece: str) -> str:
        plain = self._plain(piece)
        if not _LATIN.fullmatch(piece):
            return plain
        # "Flushed" and "including" are not the names "Flushing" and "Included".
        if len(plain) >= _SHORTEST_INFLECTED and not plain.endswith(_VERB_AND_ADJECTIVE_ENDINGS):
            plain = simplemma.lemmatize(plain, self.language).lower()
        return stem(plain)

    def _spellings(self, key: str) -> set[str]:
        return {key}


@cache
def normaliser_of(language: str) -> Normaliser:
    return (_English if language == "en" else Normaliser)(language)


def _spelled_out(letter: regex.Match[str]) -> str:
    return unicodedata.name(letter[0], letter[0]).split()[-1].lower().replace("lamda", "lambda")
