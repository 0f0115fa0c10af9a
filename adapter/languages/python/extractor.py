"""What no Python server offers: extraction, for which rope enters here."""

import ast
import asyncio
import os
import re
import tempfile

from adapter.languages.python import extract_flow
from adapter.languages.python.lowering import Lowered
from adapter.model.tools.transform import ExtractFacts
from adapter.syntax import parser
from adapter.tools.transform.extractor import Extractor
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Span, Text


class PythonExtractor(Extractor):
    async def extracted(self, name: str) -> tuple[str, ExtractFacts]:
        span = self.selection.span
        content, doubt = await asyncio.to_thread(_extracted, self.query.view.text(span.file), span, self.kind, name)
        self.refuse_if(doubt)
        return content, {}


def _extracted(text: Text, span: Span, kind: str, name: str) -> tuple[str, str | None]:
    """The new text, and why it would not do the same."""
    plain = Text(re.sub(r"\r\n?", "\n", text.content))
    lowered = Lowered(plain.content)
    try:
        start, end = lowered.span(*(plain.offset(*text.code.position(each)) for each in span[1:]))
        new, doubt = _with_whole_strings(Text(lowered.content), Span(span.file, start, end), kind, name)
        return lowered.restored(new), doubt
    except (SyntaxError, ValueError) as error:
        reason = str(error).replace("module.py", span.file).rstrip(".")
        raise Failure("refused", f"This cannot be extracted: {reason}. Choose another range.") from None


def _with_whole_strings(plain: Text, span: Span, kind: str, name: str) -> tuple[str, str | None]:
    """rope would indent the lines of a string as it does code, so it sees each string on one line."""
    mark = next((each for each in map(chr, range(1, 9)) if each not in plain.content), "\n")
    letters = list(plain.content)
    for part in parser.find_kinds(parser.parse(plain.content, "python"), ["string_content"]):
        letters[parser.start(part) : parser.end(part)] = part.text().replace("\n", mark)
    new, doubt = _with_own_indentation(Text("".join(letters)), span, kind, name)
    return new.replace(mark, "\n"), doubt


def _with_own_indentation(text: Text, span: Span, kind: str, name: str) -> tuple[str, str | None]:
    """rope writes spaces."""
    lines = text.content.split("\n")
    tabbed, width = not text.indent_options["insertSpaces"], text.indent_options["tabSize"]
    spaced = [re.sub(r"^\t+", lambda tabs: "    " * len(tabs[0]), line) for line in lines] if tabbed else lines
    plain = Text("\n".join(spaced))
    ends = [(line, col + len(spaced[line - 1]) - len(lines[line - 1])) for line, col in map(text.position, span[1:])]
    new = _by_rope(plain.content, plain.offset(*ends[0]), plain.offset(*ends[1]), kind, name, width)
    start, end = ((line, len(spaced[line - 1][: col - 1].encode())) for line, col in ends)
    doubt = extract_flow.why_changed(plain.content, new, start, end, name, kind)
    if tabbed:
        own = dict(zip(spaced, lines, strict=True))
        new = "\n".join(
            own.get(line) or re.sub(r"^(?:    )+", lambda run: "\t" * (len(run[0]) // 4), line)
            for line in new.split("\n")
        )
    return new, doubt


def _by_rope(content: str, start: int, end: int, kind: str, name: str, indent: int) -> str:
    """rope sees a folder with this one file, so it reads the snapshot's text and writes nothing in the tree."""
    from rope.base import exceptions, fscommands, project
    from rope.refactor import extract

    refactoring = extract.ExtractMethod if kind == "function" else extract.ExtractVariable
    with tempfile.TemporaryDirectory(prefix="lspan-") as folder:
        with open(os.path.join(folder, "module.py"), "wb") as file:
            file.write(fscommands.unicode_to_file_data(content))
        try:
            alone = project.Project(folder, ropefolder=None, indent_size=indent)
            changes = refactoring(alone, alone.get_file("module.py"), start, end).get_changes(name)
        except exceptions.RopeError as error:
            raise ValueError(error) from None
    new = str(changes.changes[0].new_contents)
    ast.parse(content, "module.py")  # an error of the file's own is reported as that
    try:
        ast.parse(new)
    except SyntaxError:
        raise ValueError(f"rope would put the new {kind} where it is not valid Python") from None
    return new
