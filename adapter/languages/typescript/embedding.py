"""Vue and Svelte components as TypeScript."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from adapter.files.embedded import Embedded
from adapter.languages.typescript.components.code import MARKUP_END, MARKUP_START, Code
from adapter.languages.typescript.components.svelte import SvelteMarkup
from adapter.languages.typescript.components.vue import VueMarkup
from adapter.syntax.forms import Embedding
from lsp_clients.base.positions import Text
from lsp_clients.lsp.edits import applied

_SCRIPT = re.compile(r"""<!--.*?-->|<script\b((?:"[^"]*"|'[^']*'|[^"'>])*)(?<!/)>(.*?)</script\s*>""", re.DOTALL)
_DATA = re.compile(r"""\btype=["'][^"']*(?:json|template|importmap)""")
_OTHER_MARKUP = re.compile(r"""<template\b[^>]*\blang=["'](?!html)[^>]*>(.*)</template>""", re.DOTALL)
_PARTED = re.compile(r"([\w$]+): ([\w$]+)")


class ComponentEmbedding(Embedding):
    def holds_code(self, content: str) -> bool:
        return True

    def read(self, whole: Text) -> Embedded:
        code = self._code_of(whole.content)
        return Embedded(code.content, whole, code.runs, self)

    def _code_of(self, content: str) -> Code:
        code, is_vue = Code(content), self.ending == ".vue"
        scripts = [each for each in _SCRIPT.finditer(content) if each[2] is not None and not _DATA.search(each[1])]
        source = "\n".join(each[2] for each in scripts)
        markup = (VueMarkup if is_vue else SvelteMarkup)(code, source)
        at = 0
        for script in [*scripts, None]:
            end = script.start() if script else len(content)
            if content[at:end].strip():
                code.add(f"{MARKUP_START}void(async()=>{{")
                if is_vue and (other := _OTHER_MARKUP.search(content, at, end)):
                    for word in re.compile(r"[\w$-]+").finditer(content, *other.span(1)):
                        code.name(word.span())
                else:
                    markup.read(at, end)
                code.add(f"}});{MARKUP_END}\n")
            if script:
                code.add(script.span(2), "\n")
                at = script.end()
        # The library's types declare its macros. The last word tells the server the scripts' language.
        default = "" if re.search(r"^\s*export\s+default\b", source, re.MULTILINE) else "export default __unknown();"
        language = re.search(r"""\blang=["']?(tsx?|jsx)""", " ".join(each[1] for each in scripts))
        code.add(
            f'{MARKUP_START}import"{self.ending[1:]}";{default}{MARKUP_END}// {language[1] if language else "js"}\n'
        )
        return code

    def edited(self, whole: Text, replacements: Sequence[tuple[int, int, str]]) -> str:
        code, in_file = self._code_of(whole.content), []
        for start, end, text in replacements:
            index = bisect_right(code.runs, start, key=lambda run: run.start) - 1
            run = code.runs[index] if index >= 0 else None
            if not run or end > run.start + run.length:
                raise ValueError("it reaches beyond one script, or one expression of the markup")
            if code.quotes[run.start] and code.quotes[run.start] in text:
                raise ValueError(f"{code.quotes[run.start]} would end the attribute")
            if run.start in code.shorthands:
                parted, (extent, form) = _PARTED.fullmatch(text), code.shorthands[run.start]
                if not parted or parted[1] != code.content[start:end]:
                    raise ValueError(f"{code.content[start:end]} is an attribute and its value at once")
                in_file.append((*extent, form.replace("%s", parted[2])))
            else:
                in_file.append((run.file_start + start - run.start, run.file_start + end - run.start, text))
        return applied(whole.content, in_file)
