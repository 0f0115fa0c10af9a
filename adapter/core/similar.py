"""Near misses. rapidfuzz enters here."""

from collections.abc import Sequence


def nearest_words(word: str, choices: Sequence[str], count: int = 5) -> list[str]:
    from rapidfuzz import fuzz, process

    found = process.extract(word, choices, scorer=fuzz.ratio, processor=str.lower, limit=count, score_cutoff=60)
    return [choice for choice, _, _ in found]


def typos(word: str, lowered: Sequence[str]) -> list[int]:
    """The indexes of the choices that differ from a word by a slip or two, the nearest first."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips = 0 if len(word) < 4 else 1 if len(word) < 8 else 2
    found = process.extract(word.lower(), lowered, scorer=OSA.distance, limit=None, score_cutoff=slips)
    return [index for _, _, index in found]
