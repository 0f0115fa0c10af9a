"""Whatever a real server answers otherwise after an edit is in a file that the graph calls affected.

A project in `projects/` has its files after `--- NAME` lines, and lists the edits in its text:

    «a|b»      changes an answer about another file
    ⟦a|b⟧      changes none, and must affect no other file's definitions
    --- NAME?  comes or goes, which changes an answer about another file
    ¦name      is asked for its definition and its hover

No file whose name has `apart` in it depends on another, so only an edit in a file with `global` in its name affects it.
"""

import contextlib
import json
import os
import random
import re
from pathlib import Path

import pytest

from adapter.core.call import Call, deadlines
from adapter.core.graph import Graph, Interface
from adapter.model.arguments import Common
from lsp_clients.base.errors import NotBuilt
from lsp_clients.base.positions import Place, Text
from tests.harness.support import slow, write

CHOICE = re.compile(r"[«⟦]([^|«⟦]*)\|([^»⟧]*)[»⟧]")
ASPECTS = ("definitions", "hovers", "errors", "diagnostics")


class Project:
    def __init__(self, language, seed):
        source = (Path(__file__).parent / f"projects/{language}.txt").read_text()
        names_and_texts = re.split(r"(?m)^--- (.*)\n", source)[1:]
        self._files = dict(zip(names_and_texts[::2], names_and_texts[1::2], strict=True))
        self.edits = [(name, None) for name in self._files if name.endswith("?")]
        self.edits += [(name, found.start()) for name, text in self._files.items() for found in CHOICE.finditer(text)]
        chance = random.Random(seed)
        chance.shuffle(self.edits)
        self.made = {edit for edit in self.edits if chance.random() < 0.5}

    def is_private(self, edit):
        return edit[1] is not None and self._files[edit[0]][edit[1]] == "⟦"

    def describe(self, edit):
        return edit[0] if edit[1] is None else f"{edit[0]}: {CHOICE.match(self._files[edit[0]], edit[1])[0]}"

    def marked(self):
        def chosen(name):
            return CHOICE.sub(lambda found: found[1 + ((name, found.start()) in self.made)], self._files[name])

        return {name.rstrip("?"): chosen(name) for name in self._files if (name, None) not in self.made}

    def texts(self):
        return {name: text.replace("¦", "") for name, text in self.marked().items()}

    def places(self, name):
        marked = self.marked()[name]
        offsets = [found.start() - count for count, found in enumerate(re.finditer("¦", marked))]
        return [Place(name, *Text(marked.replace("¦", "")).position(offset)) for offset in offsets]


async def run(lspan, work):
    async def operation(query, _):
        return {"found": await work(query)}

    call = Call(lspan.dispatcher.caller, lspan.dispatcher.caller.root, print, *deadlines(600))
    return (await lspan.engine.run(operation, Common(), call))["found"]


async def answers_about(query, file, places):
    client = await query.client(file)
    definitions, hovers = [], []
    with client.kept_open([file]):
        for place in places:
            spans = await client.locations("definition", place)
            definitions.append([(span.file, client.text(span.file).content[span.start : span.end]) for span in spans])
            hovers.append(re.sub(r"\(file:[^)]*\)", "", await client.hover(place)))
        try:
            diagnostics, _ = await client.diagnostics(file)
        except NotBuilt:
            diagnostics = None
    # `--since` and an edit's check compare errors without the places that their messages name.
    errors = [re.sub(r":\d+", "", str(problem)) for problem in diagnostics or () if problem.severity == "error"]
    return {"definitions": definitions, "hovers": hovers, "errors": errors, "diagnostics": diagnostics}


def visible(graph, file, content):
    """Two versions with the same interface have the same text here."""
    bounds = [0, *(offset for stretch in graph._summary(file).hidden for offset in stretch[:2]), len(content)]
    assert bounds == sorted(bounds)
    return "".join(content[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))


@pytest.mark.parametrize(
    ("language", "server", "seed"),
    [
        ("python", "pyright", 1),
        ("go", "gopls", 1),
        ("typescript", "typescript", 1),
        ("java", "jdtls", 1),
        slow("python", "pyright", 2),
        slow("go", "gopls", 2),
        slow("typescript", "typescript", 2),
        slow("java", "jdtls", 2),
    ],
)
async def test_what_differs_is_affected(open_project, language, server, seed):
    project = Project(language, seed)
    lspan = open_project(project.texts())
    interfaces, shown, answers, faults = {}, {}, {}, []

    async def look(query, edit):
        graph = Graph(query.view, await query.inputs(query.catalog.named(server)))
        texts = project.texts()
        for client in {await query.client(file) for file in graph.sources}:
            client.expect_diagnostics(list(graph.sources))
        now = {file: await answers_about(query, file, project.places(file)) for file in graph.sources}
        if edit:
            changed = edit[0].rstrip("?")
            before = {changed: Interface(*json.loads(interfaces[changed])) if changed in interfaces else "absent"}
            others = sorted(now.keys() - {changed})
            differing = [
                (file, aspect) for file in others for aspect in ASPECTS if now[file][aspect] != answers[file][aspect]
            ]
            affected = {aspect: graph.affected(before, aspect) for aspect in (*ASPECTS, "anything")}
            found = [
                f"{aspect} of {file} went from {answers[file][aspect]} to {now[file][aspect]}"
                for file, aspect in differing
                if file not in affected[aspect] or file not in affected["anything"].files()
            ]
            if project.is_private(edit):
                found += [f"it affects {file}" for file in others if file in affected["definitions"]]
                assert visible(graph, changed, texts[changed]) == shown[changed]
            elif not differing:
                found.append("it changes no answer, so it tests nothing")
            if "global" not in changed.lower():
                found += [
                    f"it affects {file}" for file in others if "apart" in file.lower() and file in affected["anything"]
                ]
            faults.extend(f"{project.describe(edit)}: {fault}" for fault in found)
        interfaces.clear()
        for file in graph.sources:
            assert graph.interface(file) == graph.interface_of(file, texts[file].encode())
            interfaces[file], shown[file] = json.dumps(graph.interface(file)), visible(graph, file, texts[file])
        answers.update(now)

    await run(lspan, lambda query: look(query, None))
    for edit in project.edits:
        project.made ^= {edit}
        name = edit[0].rstrip("?")
        write(lspan.root, {name: project.texts().get(name)})
        with contextlib.suppress(OSError):  # unless other files are left there
            os.removedirs((lspan.root / name).parent)
        await run(lspan, lambda query, edit=edit: look(query, edit))
    assert not faults, "\n".join(faults)
