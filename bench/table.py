"""One measured comparison as a line."""


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def row(case: str, ours: float, theirs: float, other: str, at_most: float = 0, faster: float = 0) -> None:
    ratio = f"{ours / theirs:.2f}x" if at_most else f"{theirs / ours:,.{0 if theirs > ours * 10 else 2}f}x faster"
    met = ours <= theirs * at_most if at_most else theirs >= ours * faster
    verdict = f" (target {at_most or faster:g}x: {'met' if met else 'MISSED'})" if at_most or faster else ""
    print(f"{case}: lspan {duration(ours)}, {other} {duration(theirs)}, {ratio}{verdict}", flush=True)
