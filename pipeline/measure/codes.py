"""When a predicted code counts as the one that gold gives."""

from pipeline.documents import Annotation
from pipeline.vocabulary import Vocabulary, code_spellings


def right_code(prediction: Annotation, gold: Annotation, vocabulary: Vocabulary) -> bool:
    """Any code that gold lists is right, and gold with no concept asks for no concept.

    Each of several predicted codes must be right, so that listing more of them gains nothing.
    """
    if not prediction.codes:
        return prediction.answered and not gold.codes
    return all(any(_same(code, other, vocabulary) for other in gold.codes) for code in prediction.codes)


def _same(code: str, other: str, vocabulary: Vocabulary) -> bool:
    ours, theirs = vocabulary.resolve(code), vocabulary.resolve(other)
    if not ours or not theirs:
        return code_spellings(code)[0] == code_spellings(other)[0]
    # A merged concept often keeps a row of its own, while its code is an alt code of the other.
    return any(
        a.code == b.code or a.code in b.alt_codes or b.code in a.alt_codes for a in ours for b in theirs
    )
