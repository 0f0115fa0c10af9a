"""`unused` and `impact` on django from nothing, beside pyright's command line: `python -m bench.loop review`."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench import projects
from bench.loop.commands import Commands, Row
from bench.tested_projects import pyright

_OTHER = "pyright's command line"


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory(prefix="lspan-review-") as scratch:
        root = projects.copy_of("django", Path(scratch).resolve() / "django")
        began = time.perf_counter()
        pyright(root, projects.django_python())
        theirs = time.perf_counter() - began

        with Commands(root, root.parent / "for unused") as lspan:
            ours, answer = lspan.timed("unused", "--timeout", "900")
        # django imports libraries that are not installed, which is a gap of another kind.
        assert answer["findings"] and all(gap["kind"] != "limit" for gap in answer.get("gaps", ())), answer
        yield "django: `unused`", ours, _OTHER, theirs, "at most twice as long"

        with Commands(root, root.parent / "for impact") as lspan:
            ours, answer = lspan.timed("impact", "django.utils.text.slugify", "--timeout", "900")
        assert answer["complete"] and answer["total"], answer
        yield "django: `impact slugify`", ours, _OTHER, theirs, "4 times faster"
