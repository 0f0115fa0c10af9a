"""The soak's project: a few files in a few versions each, so that a fresh server can be asked about every state."""

import os
import random
import shutil
from pathlib import Path
from typing import Any, NamedTuple

_POM = (
    "<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>m</artifactId><version>1</version>"
    "<properties><maven.compiler.release>17</maven.compiler.release></properties></project>\n"
)
_TEMPLATES = {
    "python": {
        "path": "{}.py",
        "lib": "class Base:\n    def Run(self): ...\ndef {name}() -> Base:\n    return Base()\n",
        "user": "from lib.Lib import Work as job\ndef {name}():\n    job().Run()\n",
        "sub": "from lib.Lib import Base\nclass Sub(Base):\n    def Run(self): ...\ndef Use():\n    Sub().Run()\n",
        "build": ("pyproject.toml", "[project]\nname = 'm'\n"),
    },
    "go": {
        "path": "{}.go",
        "lib": "package lib\ntype Base interface{{ Run() }}\nfunc {name}() Base {{ return nil }}\n",
        "user": 'package {package}\nimport "example.com/m/lib"\nfunc {name}() {{ lib.Work().Run() }}\n',
        "sub": 'package sub\nimport "example.com/m/lib"\ntype Sub struct{}\nvar _ lib.Base = Sub{}\n'
        "func (Sub) Run() {}\nfunc Use() { Sub{}.Run() }\n",
        "build": ("go.mod", "module example.com/m\n\ngo 1.22\n"),
    },
    "java": {
        "path": "src/main/java/{}.java",
        "lib": "package lib;\npublic class Lib {{\n public interface Base {{ void Run(); }}\n"
        " public static Base {name}() {{ return null; }}\n}}\n",
        "user": "package {dotted};\nimport static lib.Lib.Work;\nclass {name} {{ void go() {{ Work().Run(); }} }}\n",
        "sub": "package sub;\nclass Sub implements lib.Lib.Base {\n public void Run() {}\n"
        " void Use() { new Sub().Run(); }\n}\n",
        "build": ("pom.xml", _POM),
    },
    # Here the users follow the function's name, so that most states compile.
    "scala": {
        "path": "src/main/scala/{}.scala",
        "lib": "package lib\ntrait Base {{ def Run(): Unit }}\nobject Lib {{ def {name}(): Base = null }}\n",
        "user": "package {dotted}\nimport lib.Lib.{{{function} => job}}\nclass {name} {{ def go() = job().Run() }}\n",
        "sub": "package sub\nclass Sub extends lib.Base {\n def Run() = ()\n def Use() = new Sub().Run()\n}\n",
        "build": ("build.sbt", 'scalaVersion := "3.3.7"\n'),
    },
}
# Further versions of the library, as a text of its template and what takes that one's place.
_EDITS = {
    "python": {
        "comment": ("class Base", "# A remark.\n\nclass Base"),
        "body": ("    return Base()", "    Base().Run()\n    return missing"),
        "signature": ("() -> Base", "(count) -> Base"),
        "import": ("class Base", "from sub.Sub import Sub\nclass Base"),
        "half-finished": ("def Run(self): ...", "def Run(self"),
    },
    "go": {
        "comment": ("type Base", "// A remark.\n\ntype Base"),
        "body": ("return nil", "Base(nil).Run(); return missing"),
        "signature": ("() Base", "(count int) Base"),
        "import": ("type Base", 'import "fmt"\ntype Base'),
        "half-finished": ("return nil }", "return nil"),
    },
    "java": {
        "comment": ("public class", "// A remark.\n\npublic class"),
        "body": ("return null;", "((Base) null).Run(); return missing;"),
        "signature": ("() { return", "(int count) { return"),
        "import": ("public class", "import gone.Missing;\npublic class"),
        "half-finished": ("return null; }", "return null;"),
    },
    "scala": {
        "comment": ("trait Base", "// A remark.\n\ntrait Base"),
        "body": ("= null", "= { (null: Base).Run(); null }"),
        "signature": ("(): Base", "(count: Int): Base"),
        "import": ("trait Base", "import java.util.List\ntrait Base"),
        "half-finished": ("= null }", "= null"),
    },
}
# After these edits an answer depends on the last compile that succeeded, so a fresh server is no judge of it.
STOPS_THE_BUILD = {"scala": ("signature", "half-finished")}
QUESTIONS: list[tuple[str, dict[str, Any]]] = [
    ("references", {"target": "Work"}),
    ("references", {"target": "Base.Run", "detailed": True}),
    ("call_hierarchy", {"target": "Base.Run"}),
    ("implementations", {"target": "Base"}),
    ("diagnostics", {"severity": "error"}),
    ("rename", {"target": "Base.Run", "new_name": "Walk", "preview": True}),
    ("symbol_info", {"target": "Work"}),
]


class State(NamedTuple):
    function: str = "Work"  # the other name breaks its users
    blank_lines: int = 0
    second_user: str = ""  # its folder
    has_subtype: bool = False
    edit: str = ""  # of the library

    def changed(self, chance: random.Random) -> "State":
        if chance.random() < 0.3:
            # An edit comes with one state of the other files, or there would be too many states to judge.
            edit = chance.choice(list(_EDITS["python"]))
            return State(blank_lines=self.blank_lines, has_subtype=True, edit=edit)
        field, values = chance.choice(
            [
                ("function", ["Work", "Work", "Gone"]),
                ("blank_lines", [0, 3]),
                ("second_user", ["", "app", "deep/er"]),
                ("has_subtype", [False, True]),
            ]
        )
        return self._replace(edit="", **{field: chance.choice(values)})  # type: ignore[arg-type]


class Checkout:
    def __init__(self, root: Path, language: str) -> None:
        self.root, self.state = root, State()
        self._language, self._templates = language, _TEMPLATES[language]
        self._files: dict[str, str] = {}
        self._comment = ""
        root.mkdir(parents=True, exist_ok=True)

    def _wanted(self) -> dict[str, str]:
        templates: Any = self._templates
        state = self.state

        def user(folder: str, name: str) -> str:
            names = {"package": folder.rpartition("/")[2], "dotted": folder.replace("/", ".")}
            return str(templates["user"].format(name=name, function=state.function, **names))

        sources = {
            "lib/Lib": templates["lib"]
            .format(name=state.function)
            .replace(*_EDITS[self._language].get(state.edit, ("", ""))),
            "app/A": "\n" * state.blank_lines + user("app", "A") + self._comment,
        }
        if state.second_user:
            sources[f"{state.second_user}/B"] = user(state.second_user, "B")
        if state.has_subtype:
            sources["sub/Sub"] = templates["sub"]
        return dict([templates["build"], *((templates["path"].format(name), text) for name, text in sources.items())])

    def move_to(self, state: State, chance: random.Random) -> None:
        self.state = state
        wanted = self._wanted()
        for name in self._files.keys() - wanted.keys():
            folder = (self.root / name).parent
            if len(os.listdir(folder)) == 1 and chance.random() < 0.7:
                shutil.rmtree(folder)
            else:
                (self.root / name).unlink()
        for name, text in wanted.items():
            if self._files.get(name) != text:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                if chance.random() < 0.5:
                    self._replace(name, text)
                else:
                    (self.root / name).write_text(text)
        self._files = wanted

    def renew_comment(self, chance: random.Random) -> None:
        """A last line that no answer shows. It makes one file new to the cache, so that the server is asked."""
        self._comment = f"{'#' if self._language == 'python' else '//'} {chance.getrandbits(64)}\n"
        self.move_to(self.state, chance)

    def replace_atomically(self, state: State) -> None:
        self.state = state
        wanted = self._wanted()
        (name,) = (name for name, text in wanted.items() if self._files[name] != text)
        self._replace(name, wanted[name])
        self._files = wanted

    def _replace(self, name: str, text: str) -> None:
        (self.root / f"{name}.tmp").write_text(text)
        os.replace(self.root / f"{name}.tmp", self.root / name)

    def clear(self) -> None:
        """Deletes all sources, and leaves one that no question is about, so that there is something to build."""
        for name in self._files.keys() - {self._templates["build"][0]}:
            (self.root / name).unlink()
        name = str(self._templates["path"]).format("Blank")
        (self.root / name).write_text("class Blank\n")
        self._files = {self._templates["build"][0]: self._templates["build"][1], name: "class Blank\n"}
