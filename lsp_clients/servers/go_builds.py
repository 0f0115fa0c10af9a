"""What decides whether Go builds a file: the platforms' names, and the constraint in the file's header."""

import re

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


def header_lines(content: str) -> str:
    """The line comments before the package clause. Go reads a constraint nowhere else."""
    header = _HEADER.match(content)
    return re.sub(r"(//.*)|/\*[\s\S]*?\*/|\ufeff", r"\1", header[0] if header else "")


def build_constraint(content: str) -> str:
    """The expression of the `//go:build` line; empty without one."""
    found = _BUILD_LINE.search(header_lines(content)) if "//go:build" in content else None
    return found[1] if found else ""
