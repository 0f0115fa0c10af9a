"""Reads case files, and writes their expectations back."""

import fcntl
import re
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from tests.harness.support import REPOSITORY

CASES = REPOSITORY / "tests/cases"
_CASE = re.compile(r"== (.+) ==")
_FILE = re.compile(r"-- (.+?)(?: \((crlf|escaped|deleted|marks)\))? --")
_INDENT = "  "


@dataclass(frozen=True)
class Settings:
    slow: bool = False
    fresh: bool = False
    git: bool = False
    round_trip: bool = False
    stops_at_errors: bool = False
    project: str = ""
    files: dict = field(default_factory=dict)
    env: dict = field(default_factory=dict)
    servers: str = ""
    programs: dict = field(default_factory=dict)
    runtimes_of: str = ""
    run: str = ""
    varying: list = field(default_factory=list)
    variants: dict = field(default_factory=dict)

    def overridden(self, table, origin):
        if unknown := table.keys() - {setting.name for setting in fields(self)}:
            raise ValueError(f"{origin}: there is no setting {', '.join(sorted(unknown))}")
        return replace(self, **{**table, "env": {**self.env, **table.get("env", {})}})


@dataclass
class File:
    name: str
    form: str | None
    lines: list = field(default_factory=list)

    @property
    def text(self):
        text = "\n".join(self.lines).rstrip("\n")
        return f"{text}\n" if text else ""


@dataclass
class Step:
    command: str
    line: int
    first: int  # the expectation's lines in the case file are [first:end]
    end: int
    expected: str = ""


@dataclass
class Section:
    name: str
    header: list = field(default_factory=list)
    parts: list = field(default_factory=list)


@dataclass
class Case:
    path: Path
    name: str
    settings: Settings
    files: list  # what the project holds at the start
    script: list  # steps, and the files that are written between them
    folder: Path  # its language's
    variant: str = ""
    leads: bool = True  # of a case's variants, the first writes the expectations

    @property
    def id(self):
        stem = self.path.relative_to(self.folder.parent).with_suffix("").as_posix()
        return ":".join(filter(None, [stem, self.name.replace(" ", "-"), self.variant]))

    @property
    def steps(self):
        return [part for part in self.script if isinstance(part, Step)]


def _sections(lines, path):
    sections = [Section("")]
    for index, line in enumerate(lines):
        parts = sections[-1].parts
        last = parts[-1] if parts else None
        if found := _CASE.fullmatch(line):
            sections.append(Section(found[1]))
        elif found := _FILE.fullmatch(line):
            parts.append(File(*found.groups()))
        elif line.startswith("$ "):
            parts.append(Step(line[2:], index + 1, index + 1, index + 1))
        elif last is None:
            sections[-1].header.append(line)
        elif isinstance(last, File):
            last.lines.append(line)
        elif line[:2] in ("> ", ">") and last.end == last.first == index:
            last.command += f"\n{line[2:]}"
            last.first = last.end = index + 1
        elif line.startswith(_INDENT):
            last.end = index + 1
            last.expected = "\n".join(row.removeprefix(_INDENT) for row in lines[last.first : last.end])
        elif line and not line.startswith("#"):
            raise ValueError(f"{path}:{index + 1}: an expectation is indented by two spaces")
    return sections


def _folder_settings(path, top):
    settings = Settings()
    for folder in reversed(path.relative_to(top).parents):
        if (file := top / folder / "settings.toml").exists():
            settings = settings.overridden(tomllib.loads(file.read_text()), file)
    return settings


def _with_header(settings, section, path):
    try:
        return settings.overridden(tomllib.loads("\n".join(section.header)), path)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path}: what stands before the first file or step is TOML: {error}") from None


def read(path, top=CASES):
    """The cases of a file, once for each variant."""
    shared, *named = _sections(path.read_text().split("\n"), path)
    settings = _with_header(_folder_settings(path, top), shared, path)
    if named and any(isinstance(part, Step) for part in shared.parts):
        raise ValueError(f"{path}: a step stands before the first case")
    if len({section.name for section in named}) < len(named):
        raise ValueError(f"{path}: two cases have one name")
    folder, cases = top / path.relative_to(top).parts[0], []
    for section in named or [Section("")]:
        parts = [*shared.parts, *section.parts]
        start = next((index for index, part in enumerate(parts) if isinstance(part, Step)), None)
        if start is None or not isinstance(parts[-1], Step):
            raise ValueError(f"{path}: the case {section.name!r} must end with a step")
        own = _with_header(settings, section, path)
        for index, (variant, table) in enumerate((own.variants or {"": {}}).items()):
            chosen = own.overridden(table, path)
            cases.append(Case(path, section.name, chosen, parts[:start], parts[start:], folder, variant, index == 0))
    return cases


def read_all(top=CASES):
    return [case for path in sorted(top.glob("*/**/*.txt")) for case in read(path, top)]


def _steps_in(lines, case):
    (section,) = [section for section in _sections(lines, case.path) if section.name == case.name]
    return [part for part in section.parts if isinstance(part, Step)]


def expectations(case):
    """As the file has them now: another process may have rewritten it."""
    with case.path.open() as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        return [step.expected for step in _steps_in(file.read().split("\n"), case)]


def rewrite(case, outputs):
    with case.path.open("r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        lines = file.read().split("\n")
        for step, output in reversed(list(zip(_steps_in(lines, case), outputs, strict=True))):
            lines[step.first : step.end] = [f"{_INDENT}{row}".rstrip() for row in output.split("\n")] if output else []
        file.seek(0)
        file.write("\n".join(lines))
        file.truncate()
