"""The checkout that the shared soak's agents edit, and the program that writes in it beside them."""

import os
import random
import re
import threading
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

AGENTS = 4
USERS = 12
BOXED = 3
_LANGUAGES: dict[str, dict[str, Any]] = {
    "python": {
        "build": ("pyproject.toml", ""),
        "lib": ("lib.py", "", "def {name}(): ...\n"),
        "user": ("use{}.py", "from lib import *\n", "{name}()\n"),
        "scratch": ("scratch.py", "x = 1\n", "x = missing\n"),
        "comment": "#",
        # A star imports no name that begins with an underscore.
        "breaking": ("rename", {"new_name": "_broken"}),
    },
    "go": {
        "build": ("go.mod", "module example.com/m\n\ngo 1.22\n"),
        "lib": ("lib/lib.go", "package lib\n", "func {name}() int {{ return 0 }}\n"),
        "user": ("app/use{}.go", 'package app\nimport "example.com/m/lib"\n', "var _ = lib.{name}()\n"),
        "scratch": ("scratch/s.go", "package scratch\nvar X = 1\n", "package scratch\nvar X = missing\n"),
        "comment": "//",
        # gopls itself refuses a rename that would not compile.
        "breaking": ("change_signature", {"parameters": ['_broken int := "_broken"']}),
    },
}


class SharedCheckout:
    """Each agent has four things that only it changes, each with a number: see `numbers`."""

    def __init__(self, root: Path, language: str) -> None:
        self.root, self.ways = root, _LANGUAGES[language]
        self.sources = [self.ways["lib"][0], *map(self.ways["user"][0].format, range(USERS))]
        files = {self.ways["build"][0]: self.ways["build"][1], self.ways["scratch"][0]: self.ways["scratch"][1]}
        for name in self.sources:
            _, head, line = self.ways["lib" if name == self.sources[0] else "user"]
            files[name] = head + "".join(line.format(name=f"Task{agent}x0") for agent in range(AGENTS))
        files["log.txt"] = files["saved.txt"] = "".join(f"note{agent}x0;\n" for agent in range(AGENTS))
        files["turn.txt"] = "x"
        for agent in range(AGENTS):
            files |= {f"box{agent}x0/item{number}.dat": f"{agent} {number}\n" for number in range(BOXED)}
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)

    def text(self, name: str) -> str:
        try:
            return (self.root / name).read_text()
        except FileNotFoundError:
            return ""

    def numbers(self, thing: str, agent: int) -> Counter[int]:
        """How often each number occurs. A thing that is whole has only one."""
        if thing == "Task":
            found = "".join(map(self.text, self.sources))
        elif thing == "note":
            found = self.text("log.txt")
        elif thing == "box":
            found = " ".join(path.parent.name for path in self.root.glob("box*/item*.dat"))
        else:
            made = re.findall(rf"made{agent}x(\d+)", " ".join(os.listdir(self.root)))
            return Counter([max(map(int, made), default=0)])
        return Counter(map(int, re.findall(rf"{thing}{agent}x(\d+)", found)))

    def is_whole(self, thing: str, numbers: Counter[int]) -> bool:
        return list(numbers.values()) == [{"Task": len(self.sources), "box": BOXED}.get(thing, 1)]

    def is_staging(self) -> bool:
        return any(name.startswith(".lspan-") for name in os.listdir((self.root / self.sources[0]).parent))


class OutsideWriter:
    """Saves as editors, formatters and loggers do, and knows nothing of lspan. Every line that it writes is unique."""

    def __init__(self, checkout: SharedCheckout, seed: int) -> None:
        self.written: dict[str, set[str]] = defaultdict(set)
        self._checkout, self._chance = checkout, random.Random(seed)
        self.count = 0

    def run(self, stop: threading.Event) -> None:
        """Sources get only a few saves, as each makes a refactoring start again. They are aimed at its write."""
        checkout, chance = self._checkout, self._chance
        saves, next_line = chance.choice([0, 0, 1, 2, 3]), 0.0
        while not stop.wait(0.002):
            if time.monotonic() > next_line:
                self._append("log.txt") if chance.random() < 0.6 else self._save("saved.txt")
                next_line = time.monotonic() + chance.uniform(0.005, 0.06)
            if saves and checkout.is_staging():
                saves -= 1
                time.sleep(chance.uniform(0, 0.03))
                if chance.random() < 0.7:
                    self._append(chance.choice(checkout.sources))
                else:
                    name, *versions = checkout.ways["scratch"]
                    (checkout.root / name).write_text(versions[checkout.text(name) == versions[0]])

    def _line(self, name: str) -> str:
        self.count += 1
        line = f"{self._checkout.ways['comment']} outside {self.count}"
        self.written[name].add(line)
        return line + "\n"

    def _append(self, name: str) -> None:
        with open(self._checkout.root / name, "a") as file:
            if self._chance.random() < 0.3:  # it holds the file open for a while before it writes
                time.sleep(self._chance.uniform(0, 0.02))
            file.write(self._line(name))

    def _save(self, name: str) -> None:
        path = self._checkout.root / name
        path.with_suffix(".swp").write_text(path.read_text() + self._line(name))
        os.replace(path.with_suffix(".swp"), path)
