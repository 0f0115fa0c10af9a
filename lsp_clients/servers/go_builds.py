"""What decides whether Go builds a file: the platforms' names, and the constraint in the file's header."""

import ast
import itertools
import os
import re
from collections.abc import Callable, Iterator, Set

UNIX_SYSTEMS = (
    "aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux", "netbsd", "openbsd",
    "solaris",
)  # fmt: skip
SYSTEMS = (*UNIX_SYSTEMS, "js", "nacl", "plan9", "wasip1", "windows", "zos")
MACHINES = (
    "386", "amd64", "arm", "arm64", "loong64", "mips", "mipsle", "mips64", "mips64le", "ppc64", "ppc64le", "riscv64",
    "s390x", "sparc64", "wasm",
)  # fmt: skip
_HEADER = re.compile(r"\ufeff?(?:\s+|//.*|/\*[\s\S]*?\*/)*")
_BUILD_LINE = re.compile(r"^[ \t]*//go:build[ \t]+(.*\S)", re.MULTILINE)
_OLD_BUILD_LINE = re.compile(r"^[ \t]*//[ \t]*\+build[ \t]+(.*\S)", re.MULTILINE)
_SUFFIX = re.compile(rf"(?:_({'|'.join(SYSTEMS)}))?(?:_({'|'.join(MACHINES)}))?(?:_test)?$")
TAG = re.compile(r"[\w.]+")
_TAG_LIMIT = 12

Condition = Callable[[Set[str]], bool]  # of the tags that are set


def header_lines(content: str) -> str:
    """The line comments before the package clause. Go reads a constraint nowhere else."""
    header = _HEADER.match(content)
    return re.sub(r"(//.*)|/\*[\s\S]*?\*/|\ufeff", r"\1", header[0] if header else "")


def build_constraint(content: str) -> str:
    """The expression of the `//go:build` line; empty without one."""
    found = _BUILD_LINE.search(header_lines(content)) if "//go:build" in content else None
    return found[1] if found else ""


def whole_constraint(file: str, content: str) -> str:
    """All that the file's name and head demand, in the syntax of `//go:build`."""
    if constraint := build_constraint(content):
        terms = [constraint]
    else:
        old_lines = _OLD_BUILD_LINE.findall(header_lines(content)) if "+build" in content else []
        terms = [" || ".join(line.split()).replace(",", " && ") for line in old_lines]
    suffix = _SUFFIX.search(os.path.basename(file).partition(".")[0])
    terms += filter(None, suffix.groups() if suffix else ())
    return " && ".join(f"({term})" if "|" in term and len(terms) > 1 else term for term in terms)


def with_tags_replaced(content: str, replaced: dict[str, str]) -> str:
    """A source whose constraint has other tags."""

    def in_line(line: re.Match[str]) -> str:
        return TAG.sub(lambda tag: replaced.get(tag[0], tag[0]), line[0])

    header = _HEADER.match(content)
    end = header.end() if header else 0
    return _OLD_BUILD_LINE.sub(in_line, _BUILD_LINE.sub(in_line, content[:end])) + content[end:]


def condition_of(constraint: str) -> Condition | None:
    """None for a constraint that is malformed."""
    quoted = TAG.sub(r"'\g<0>'", constraint).replace("&&", " and ").replace("||", " or ").replace("!", " not ")
    try:
        tree = ast.parse(quoted.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError):
        return None
    return lambda tags: _holds(tree, tags)


def _holds(node: ast.expr, true: Set[str]) -> bool:
    if isinstance(node, ast.BoolOp):
        return (all if isinstance(node.op, ast.And) else any)(_holds(each, true) for each in node.values)
    if isinstance(node, ast.UnaryOp):
        return not _holds(node.operand, true)
    return isinstance(node, ast.Constant) and node.value in true


def subsets(tags: list[str]) -> Iterator[tuple[str, ...]]:
    """Sets of the tags, the smallest first. All of them come last, however many they are."""
    few = tags[:_TAG_LIMIT]
    yield from (each for size in range(len(few) + 1) for each in itertools.combinations(few, size))
    yield tuple(tags)


def tags_in(flags: str) -> list[str] | None:
    """The tags that flags of the go command set, if they set any. The last `-tags` counts."""
    found = re.findall(r"""(?:^|[\s'"])--?tags[= ]['"]?((?:[\w.,]| +(?=\w))*)""", flags)
    return TAG.findall(found[-1]) if found else None
