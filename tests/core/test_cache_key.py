"""An upgrade that changes only a language's data must not be served the old answers."""

from pathlib import Path

import adapter
from adapter.core import cache


def test_every_file_of_rules_is_part_of_the_cache_key(monkeypatch):
    read = set()
    monkeypatch.setattr(cache, "read_or_empty", lambda path: read.add(Path(path)) or b"")
    cache.code_digest.__wrapped__()
    files = {path for path in Path(adapter.__file__).parent.rglob("*") if path.is_file()}
    # Gradle's scripts only serve runs and debugging, which are never cached.
    assert {path.name for path in files - read if path.suffix != ".pyc"} == {"tests.gradle", "debug.gradle"}
