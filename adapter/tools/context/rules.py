"""What `overview` knows of a language: the regular expressions in the `overview.toml` of its folder."""

import functools
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from adapter.syntax.language import Language


@dataclass(frozen=True)
class Rules:
    # Each has the group `module`. It may have `names`, the module's `alias`, or `all` where its names can stand bare.
    imports: Sequence[str] = ()
    # By a build file's name, the name under which other code imports its folder.
    packages: Mapping[str, str] = field(default_factory=dict)
    main: str = "(?!)"  # the line of a source at which a program starts
    entry_points: Mapping[str, str] = field(default_factory=dict)  # the same in a build file, by its name
    # By a file's name, a command and what gives its `{}` in that file.
    tasks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    front: str = "(?!)"  # the name of the source whose first comment describes its folder


@functools.cache
def rules_of(language: Language) -> Rules:
    """With no rules, a declaration counts as used only within its file and its package."""
    file = Path(language.folder, "overview.toml")
    return Rules(**tomllib.loads(file.read_text(encoding="utf-8"))) if file.is_file() else Rules()
