"""The options that say what `lspan serve` offers. `lspan setup` takes them too, for a client's file."""

from typing import Any

from lspan import words

HELP = (
    ("--tools core|all|lazy", "The tools to list; `run` reaches the others. Default core."),
    ("--profile ide-index|scala-semantic", "Offer another server's tools instead of lspan's own."),
    ("--format toon|json", "Of answers. Default: TOON with source as it is; JSON in a profile."),
    ("--read-only", "Hide and refuse every tool that writes or runs the project's code."),
)


def take(options: words.Options) -> dict[str, Any]:
    """Takes these options out, and returns what they choose."""
    return {
        "tools": words.choice(options, "tools", ("core", "all", "lazy")),
        "profile": words.choice(options, "profile", ("ide-index", "scala-semantic")) if "profile" in options else None,
        "format": words.choice(options, "format", ("toon", "json")) if "format" in options else None,
        "read_only": words.switch(options, "read_only"),
    }
