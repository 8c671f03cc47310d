"""When a predicted code counts as the one that gold gives."""

from pipeline.documents import Annotation
from pipeline.vocabulary import Vocabulary, code_spellings


def right_code(prediction: Annotation, gold: Annotation, vocabulary: Vocabulary) -> bool:
    """Any code that gold lists is right, and gold with no concept asks for no concept.

    Each of several predicted codes must be right, so that listing more of them gains nothing.
    """
    if not prediction.codes:
        return prediction.answered and not gold.codes
    listed = {name for code in gold.codes for name in _identities(code, vocabulary)}
    return all(listed & _identities(code, vocabulary) for code in prediction.codes)


def _identities(code: str, vocabulary: Vocabulary) -> set[str]:
    concepts = vocabulary.resolve(code)
    if not concepts:
        return {code_spellings(code)[0]}
    # A merged term stays behind as a retired stub, and its successor lists its code as an alt code.
    merged = {
        successor.code
        for concept in concepts
        for successor in map(vocabulary.get, concept.successors)
        if successor and concept.code in successor.alt_codes
    }
    return {concept.code for concept in concepts} | merged
