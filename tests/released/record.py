"""Records a release: `python -m tests.released.record NAME [CHECKOUT]`.

It runs that checkout, by default this one, and writes `releases/NAME`. What an earlier release has already promised
or stored alike is left out. A release's files never change afterwards.
"""

import argparse
import json
import tempfile
from pathlib import Path

from tests.harness.support import REPOSITORY, write
from tests.released import stored, surface
from tests.released.installation import Installation

RELEASES = Path(__file__).parent / "releases"


def recorded(file):
    """By release, the text of that file wherever a release has it."""
    return {path.relative_to(RELEASES).parts[0]: path.read_text() for path in sorted(RELEASES.glob(f"*/{file}"))}


def new_surface(checkout, part):
    with tempfile.TemporaryDirectory() as folder, Installation(checkout, folder) as lspan:
        entries = surface.PARTS[part](lspan)
    earlier = list(map(json.loads, recorded(f"surface/{part}.json").values()))
    lines = [
        f"{json.dumps(name)}: {json.dumps(entry)}"
        for name, entry in entries.items()
        if not any(known.get(name) == entry for known in earlier)
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n" if lines else None


def new_sample(checkout, writer):
    with tempfile.TemporaryDirectory() as folder, Installation(checkout, folder) as lspan:
        write(lspan.root, stored.FILES)
        text = stored.portable(writer(lspan), lspan.folder)
    return None if text in recorded(f"stored/{writer.__name__}.json").values() else text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("checkout", nargs="?", default=REPOSITORY, type=lambda path: Path(path).resolve())
    given = parser.parse_args()
    if (RELEASES / given.name).exists():
        parser.error(f"{given.name} is recorded already")
    manual = "".join(path.read_text() for path in (given.checkout / "docs").rglob("*.md"))
    files = {f"surface/{part}.json": new_surface(given.checkout, part) for part in surface.PARTS}
    for writer, sign in stored.WRITERS.items():
        if sign in manual:
            files[f"stored/{writer.__name__}.json"] = new_sample(given.checkout, writer)
    write(RELEASES / given.name, {name: text for name, text in files.items() if text})


if __name__ == "__main__":
    main()
