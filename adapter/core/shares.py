"""Divides a budget among several claims."""

from collections.abc import Sequence


def fair_shares(claims: Sequence[int], budget: int) -> list[int]:
    """Small claims are met in full, and the large ones share what those leave."""
    shares = [0] * len(claims)
    for done, index in enumerate(sorted(range(len(claims)), key=claims.__getitem__)):
        shares[index] = min(claims[index], budget // (len(claims) - done))
        budget -= shares[index]
    return shares
