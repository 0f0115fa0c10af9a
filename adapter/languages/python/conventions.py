"""Python's conventions."""

import bisect
import itertools
import os
import re
import sys

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.files.roles import role_of
from adapter.languages.python.grammar import PythonGrammar, is_module, module_path
from adapter.languages.python.loaders import is_held, module_searches, sources_loading
from adapter.languages.python.loading import CodeRunOnImport
from adapter.languages.python.pytest_settings import collected
from adapter.model.symbols import Occurrence, Symbol
from adapter.semantics.conventions import Conventions, Span
from adapter.semantics.declarations import head_of
from adapter.semantics.members import ancestry
from adapter.semantics.word_search import files_spelling, readable
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import whole_word
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node

# Of files, logging, mappings, generators, locks and queues, importers, pickle, sqlite3, XML targets and asyncio.
_DUCK_TYPED = """read read1 readinto readline readlines readable peek write writelines writable flush close closed seek
seekable tell truncate fileno isatty encoding errors buffer filter format emit handle keys values items get send throw
asend athrow aclose acquire release locked put_nowait task_done find_spec find_module find_distributions create_module
exec_module load_module invalidate_caches get_code get_data get_source get_filename is_package get_resource_reader
persistent_id persistent_load step inverse finalize start_ns end_ns start end data comment pi doctype connection_made
connection_lost data_received eof_received datagram_received error_received pause_writing resume_writing"""
_COLLECTED = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests|conftest|__init__)\.py$")
_SETTINGS = re.compile(r"(?:^|/)(?:settings|config)(?:/|\.py )|(?:Config|Settings)$")
_SETS_BY_NAME = re.compile(
    r"(?:\bvars\(self\)|\bself\.__dict__)(?:\.update\(| \|?= |\[\w+\] = )|\bsetattr\(\s*self,\s*[\w.]+\s*[,(]"
)
_SELF = re.compile(r"(?<![\w.])self\.\Z")
# Patterns and type parameters bind names that look like reads.
_BINDS_UNSEEN = re.compile(r"\n[ \t]+case\b(?! *=)|(?:def|class|type) +\w+ *\[")
_METACLASS = re.compile(r"\bmetaclass\s*=(?!\s*(?:abc\.)?ABCMeta\b)")
_STANDARD_LIBRARY = re.compile(r"/typeshed[^/]*/stdlib/|/python3\.\d+t?/(?!.*-packages/)")


class PythonConventions(Conventions):
    called_implicitly = re.compile(r"__\w+__$|_\w*_$|_$|main$|pytest_\w+")
    duck_typed = re.compile(f"(?:{'|'.join(_DUCK_TYPED.split())})$")
    read_by_tools = re.compile(
        r"(?:^|/)(?:(?:conf|\w*settings|setup|wsgi|asgi|(?:\w+_)?urls|apps|noxfile|gunicorn\.conf)\.py$"
        r"|(?:migrations|settings|management/commands|alembic)/)|\.pyi$"
    )
    inert = frozenset({
        "property", "setter", "deleter", "cached_property", "staticmethod", "classmethod", "dataclass", "cache",
        "lru_cache", "contextmanager", "asynccontextmanager", "wraps", "abstractmethod", "overload", "final",
        "total_ordering", "unique", "runtime_checkable",
    })  # fmt: skip
    plain_bases = frozenset({"ABC", "Generic", "Protocol", "NamedTuple", "Exception", "BaseException", "Enum"})
    directive = re.compile(r"#.*coding[:=]")
    plain_import = re.compile(
        rf"(?:import|from) (?:{'|'.join(sorted(sys.stdlib_module_names - {'__future__'}))})\b[\w ,.]*$"
    )
    idle_statement = re.compile(r"if __name__\b|__all__\b")
    export_list = "__all__"
    loads = True

    def is_exported(self, query: Query, way: list[Declaration]) -> bool:
        """What a package's `__init__` or an `__all__` offers, with its public members."""
        top = way[0]
        if any(each.symbol.name.startswith("_") for each in way):
            return False

        def offered() -> set[str]:
            texts = {
                file: query.view.text(file).content
                for file in files_spelling(query, "", query.sources(query.spec(top.file)), note_gaps=False)
            }
            lists = (
                found for text in texts.values() for found in re.findall(r"^__all__\b[^\[(]*[\[(]([^\])]*)", text, re.M)
            )
            imports = (
                found
                for file, text in texts.items()
                if file.endswith("__init__.py")
                for found in re.findall(r"^ *from ([\w.]+) import (\([^)]*|.*)", text, re.M)
            )
            spelt = [f"{module.rpartition('.')[2]}*" if names.startswith("*") else names for module, names in imports]
            return set(re.findall(r"\w+\*?", " ".join([*lists, *spelt])))

        names, module = query.memo("offered", offered), os.path.splitext(os.path.basename(top.file))[0]
        starred = f"{module}*" in names and "__all__" not in query.view.text(top.file).content
        return module == "__init__" or starred or top.symbol.name in names

    def is_reflected(self, query: Query, way: list[Declaration]) -> bool:
        """A model's columns, an enum's members, a dataclass's fields and a `Meta` are read by a base or a decorator."""
        *owners, own = way
        shaped = any(each.symbol.bases or "@" in head_of(query, each) for each in owners)
        return shaped and own.symbol.kind in ("field", "class")

    def is_plainly_used(self, query: Query, declaration: Declaration, spelt: list[Occurrence]) -> bool:
        """A member after `self.` in its own class; another name where nothing else in the file binds it."""
        file, symbol = declaration
        content, outline = query.view.text(file).content, query.index.outline(query.view, file)
        outside = [each for each in spelt if not symbol.start <= each.at < symbol.end]
        if symbol.container:
            on_self = (each.at for each in outside if _SELF.search(content, max(each.at - 6, 0), each.at))
            classes = ([each for each in outline.around(at) if each.kind == "class"] for at in on_self)
            return any(
                around[-1].path == symbol.container and around[-1].start <= symbol.at < around[-1].end
                for around in classes
                if around
            )
        kinds = {each.kind for each in outside if not each.qualified}
        if not kinds or not kinds.isdisjoint(("declaration", "write", "import")):
            return False
        return not query.memo(("binds unseen", file), lambda: _BINDS_UNSEEN.search(content))

    def known_by_name(self, query: Query, own: Declaration, owner: Declaration | None, *, used: bool) -> str | None:
        file, symbol = own
        if not used and self.is_registered(query, own) and not own.grammar.is_test(file):
            return "a decorator may register it under its name"
        if owner and symbol.name.isupper() and _SETTINGS.search(f"{file} {owner.symbol.name}"):
            return "a framework may read it as a setting"
        if owner and symbol.kind == "field" and not symbol.name.startswith("_"):
            body = query.view.text(owner.file).content[owner.symbol.start : owner.symbol.end]
            if _SETS_BY_NAME.search(body):
                return "its class sets attributes by names that come from data"
        if not owner and symbol.name in ("create_app", "make_app"):
            return "a web framework's command looks for it"
        is_value = symbol.kind in ("variable", "constant")
        if owner or file.endswith(own.grammar.stub_extension) or (used and not is_value):
            return None
        if self.read_by_tools.search(file) or (symbol.name == "register" and "/templatetags/" in f"/{file}"):
            return "a framework or a tool reads the names of such a file"
        if not used and is_value and not symbol.name.startswith("_") and self._is_loaded_by_name(query, file):
            return "its module is loaded by name, so a tool may read it"
        return None

    def _is_loaded_by_name(self, query: Query, file: str) -> bool:
        name = os.path.basename(module_path(file))
        spelt = (each for user in self.loaders(query, file) for each in query.index.occurrences(query.view, user, name))
        kinds = {each.kind for each in spelt}
        other_files = query.view.corpus.holding(query.snapshot, query.catalog.endings(query.spec(file)), name)
        return "import" not in kinds and ("string" in kinds or any(role_of(each) == "config" for each in other_files))

    def asked_of_inheritors(self, member: Symbol, owner: Symbol) -> bool:
        return not member.name.startswith("__")

    def is_standard(self, file: str) -> bool:
        return bool(_STANDARD_LIBRARY.search(file))

    def loaders(self, query: Query, file: str) -> list[str]:
        folder, name = os.path.split(os.path.splitext(file)[0])
        sources = query.sources(query.spec(file))
        if not is_module(file):  # only a string can name it, as in `%run` or for runpy
            return [
                each for each in files_spelling(query, os.path.basename(file), sources) if _quotes(query, each, file)
            ]
        below = []
        if name in ("__init__", "conftest"):
            ordered, prefix = query.memo("sorted Python sources", lambda: sorted(sources)), os.path.join(folder, "")
            later = itertools.islice(ordered, bisect.bisect_left(ordered, prefix), None)
            below = list(itertools.takewhile(lambda each: each.startswith(prefix), later))
        name = os.path.basename(folder) if name == "__init__" else name
        return below + (sources_loading(query, query.spec(file), name) if name else [])

    def may_be_held(self, query: Query, file: str) -> bool:
        return not is_module(file) or query.memo(("held", file), lambda: is_held(query, file))

    def searches_for_files(self, query: Query, file: str) -> list[Key]:
        spec = query.spec(file)
        return query.memo(("module searches", spec.name), lambda: module_searches(query, spec))

    def takers(self, query: Query, file: str, names: set[str] | None = None) -> list[str]:
        def having(home: str, pattern: str) -> list[str]:
            module = re.escape(os.path.basename(module_path(home)))
            spelt = re.compile(pattern.replace("MODULE", rf"(?:\b{module}|from \.+)"))
            texts = ((each, query.view.text(each).content) for each in readable(query, self.loaders(query, home)))
            return [each for each, text in texts if each != file and spelt.search(text)]

        starred = [file]
        for each in starred:
            starred += [other for other in having(each, r"MODULE\s+import\s*\*") if other not in starred]
        if names is None:
            return starred[1:]
        words = rf"\b(?:{'|'.join(sorted(names))})\b"
        named = having(file, rf"MODULE(?:\.|\s+import\s*(?:\([^)]*|.*)){words}")
        return named + [each for each in starred[1:] if re.search(words, query.view.text(each).content)]

    def running(self, root: Node) -> list[Span]:
        return CodeRunOnImport(root, self.inert).spans

    def is_data(self, query: Query, file: str) -> bool:
        """What a package holds beside its modules, and a module among the tests that nothing loads."""
        if isinstance(grammar_of(file), PythonGrammar):
            is_collected = _COLLECTED.search(file) or re.search(collected(query, os.path.dirname(file)).files, file)
            return grammar_of(file).is_test(file) and not is_collected and not self.loaders(query, file)
        folders = (file[: each.end()] for each in re.finditer("/", file))
        return any(query.snapshot.in_project(f"{each}__init__.py") for each in folders)

    def hands_on(self, root: Node, at: int) -> bool:
        call = next(
            (each for each in parser.holding(root, at) if each.kind() == "call" and _callee_holds(each, at)), None
        )
        parent = call.parent() if call else None
        target = parent.field("left") if parent and parent.kind() == "assignment" else None
        if not parent or not target:
            return bool(parent and parent.kind() in ("argument_list", "keyword_argument"))
        if target.kind() == "attribute" and not target.text().startswith("self."):
            return True  # as for `sys.stdout`
        local = (each for each in parent.ancestors() if each.kind() == "function_definition")
        scope = next(local, root) if target.kind() == "identifier" else root
        return bool(re.search(rf"[(,=]\s*{re.escape(target.text())}\s*[,)\n]", scope.text() + "\n"))

    async def registrar(
        self, query: Query, declaration: Declaration, *, of_inheritors: bool = False
    ) -> Declaration | None:
        symbol = declaration.symbol
        if symbol.kind != "class" or not (of_inheritors or symbol.bases or _METACLASS.search(symbol.signature)):
            return None
        sources = query.sources(query.spec(declaration.file))
        listing = query.memo(
            "list subclasses", lambda: files_spelling(query, "__subclasses__", sources, note_gaps=False)
        )
        # The farthest is the one that has the list.
        for each in reversed(await ancestry(query, declaration, note_gaps=False)):
            own = query.snapshot.in_project(each.file)
            if not own and _STANDARD_LIBRARY.search(each.file):
                continue
            code = query.view.text(each.file).content[each.symbol.start : each.symbol.end]
            hooked = "def __init_subclass__" in code or files_spelling(
                query, each.symbol.name, listing, note_gaps=False
            )
            if _METACLASS.search(each.symbol.signature) or (hooked and (of_inheritors or each != declaration)):
                return each
        return None


def _callee_holds(call: Node, at: int) -> bool:
    callee = call.field("function")
    name = callee and (callee.field("attribute") or callee)
    return name is not None and parser.start(name) == at


def _quotes(query: Query, source: str, file: str) -> bool:
    spelt = whole_word(os.path.basename(file)).finditer(query.view.text(source).content)
    return any(query.index.stretch_at(query.view, source, each.start()) == "strings" for each in spelt)
