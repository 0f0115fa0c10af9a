"""New questions about django after `lspan index`, beside the same ones with no cache."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import projects
from bench.loop.commands import Commands, Row
from bench.speed import CASES

QUESTIONS = {
    "ten new references questions": [
        ("references", target, "--limit", "5000") for target in CASES["django"][1].split()[1:]
    ],
    "a hierarchy of callers of depth 3": [("call-hierarchy", "escape_uri_path", "--depth", "3")],
    "impact": [("impact", "django.utils.text.slugify")],
}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory(prefix="lspan-indexed-") as folder:
        root, times = projects.copy_of("django", Path(folder, "root")), {}
        with Commands(root, Path(folder, "none"), LSPAN_CACHE_MB="0") as lspan:
            lspan.answer("references", "cached_property")
            uncached = {case: [lspan.timed(*words) for words in asked] for case, asked in QUESTIONS.items()}
        with Commands(root, Path(folder, "state")) as lspan:
            indexing, _ = lspan.timed("index", "--timeout", "3600")
            for case, asked in QUESTIONS.items():
                answers = [lspan.timed(*words) for words in asked]
                assert [answer for _, answer in answers] == [answer for _, answer in uncached[case]], case
                times[case] = sum(seconds for seconds, _ in answers)
        for case, seconds in times.items():
            theirs = sum(seconds for seconds, _ in uncached[case])
            yield (
                f"django, after index ({indexing:.0f} s): {case}",
                seconds,
                "uncached, server warm",
                theirs,
                "10 times faster",
            )
