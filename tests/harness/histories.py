"""Seeded git histories in which the fate of every method is known."""

import itertools
import os
import random
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

ENDINGS = {"python": ".py", "go": ".go", "java": ".java", "typescript": ".ts"}
WORDS = ["total", "count", "price", "rate", "size", "index", "limit", "value", "left", "right", "step", "sum"]
CALLS = ["load", "scale", "merge", "round", "check", "clamp", "split", "fetch"]
IDENTITY = {"GIT_AUTHOR_NAME": "A", "GIT_AUTHOR_EMAIL": "a@b", "GIT_COMMITTER_NAME": "A", "GIT_COMMITTER_EMAIL": "a@b"}


def git(root, *words, feed=None):
    """With none of the user's settings, and no upkeep that would go on in the background."""
    env = {**os.environ, **IDENTITY, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        ["git", "-c", "maintenance.auto=false", *map(str, words)], cwd=root, env=env, input=feed, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return os.fsdecode(done.stdout).strip()


@dataclass(frozen=True)
class Method:
    name: str
    owner: int
    parameters: tuple[str, ...]
    statements: tuple[str, ...]
    comment: str
    is_spaced: bool = False


@dataclass
class Tree:
    files: dict[int, str]
    classes: dict[int, tuple[str, int]]  # each has a name and a file
    methods: dict[int, Method]

    def copy(self):
        return Tree(dict(self.files), dict(self.classes), dict(self.methods))

    def home(self, number):
        """A method's file and class."""
        name, file = self.classes[self.methods[number].owner]
        return self.files[file], name


def changes_between(old, new, number):
    """What `history` must say of a method."""
    if number not in old.methods:
        return ["added"]
    before, after = old.methods[number], new.methods[number]
    differs = {
        "renamed": before.name != after.name,
        "moved": old.home(number) != new.home(number),
        "signature": before.parameters != after.parameters,
        "body": before.statements != after.statements,
    }
    changes = [change for change, is_so in differs.items() if is_so]
    if before.comment != after.comment and not differs["signature"] and not differs["body"]:
        changes.append("comments")
    return changes or (["layout"] if before.is_spaced != after.is_spaced else [])


def _method_lines(language, owner, method):
    typed = {"python": "{}", "go": "{} int", "java": "int {}", "typescript": "{}: number"}[language]
    listed = ", ".join(typed.format(name) for name in method.parameters)
    body = [line.replace(", ", " ,  ") if method.is_spaced else line for line in method.statements]
    if language == "python":
        return [
            f"    # {method.comment}",
            f"    def {method.name}(self, {listed}):",
            *(f"        {line}" for line in body),
        ]
    if language == "go":
        return [
            f"// {method.comment}",
            f"func (o *{owner}) {method.name}({listed}) {{",
            *(f"\t{line}" for line in body),
            "}",
        ]
    head = f"public void {method.name}" if language == "java" else method.name
    return [f"    // {method.comment}", f"    {head}({listed}) {{", *(f"        {line};" for line in body), "    }"]


def rendered(language, tree):
    """The files, and each method as a target."""
    files, targets = {}, {}
    for file, path in tree.files.items():
        lines = {"go": ["package shop", ""], "java": ["package shop;", ""]}.get(language, [])
        for number, (name, _) in (entry for entry in tree.classes.items() if entry[1][1] == file):
            lines += {
                "python": [f"class {name}:", f"    kind{number} = {number}"],
                "go": [f"type {name} struct {{", f"\tkind{number} int", "}"],
                "java": [f"class {name} {{", f"    int kind{number};"],
                "typescript": [f"export class {name} {{", f"    kind{number} = {number};"],
            }[language]
            for own, method in tree.methods.items():
                if method.owner == number:
                    targets[own] = f"{path}:{len(lines) + 3}"
                    lines += ["", *_method_lines(language, name, method)]
            lines += [""] if language in ("python", "go") else ["}", ""]
        files[path] = "\n".join(lines)
    return files, targets


class History:
    """With `is_hard`, methods may be tiny, and a commit may edit one that it also renames or moves."""

    def __init__(self, language, seed, *, files=3, methods=12, is_hard=False):
        self.language, self._random, self._is_hard = language, random.Random(seed), is_hard
        self._numbers = itertools.count()
        self.trees, self.parents = [], []  # of each commit
        self.truth = {}  # by method and commit, the changes
        tree = Tree({number: self._file_name() for number in range(files)}, {}, {})
        tree.classes = {number: (self._name("Shop"), number % files) for number in range(2 * files)}
        for _ in range(methods):
            self._add(tree, None)
        self._tip = self._commit(tree, [])

    def _name(self, start):
        return f"{start}{next(self._numbers)}"

    def _file_name(self):
        return f"{self._random.choice(['shop', 'lib'])}/{self._name('part')}{ENDINGS[self.language]}"

    def _statement(self):
        words = self._random.choices(WORDS, k=3)
        return f"{words[0]} = {self._random.choice(CALLS)}({words[1]}, {words[2]} + {self._random.randrange(100)})"

    def _commit(self, tree, parents):
        number = len(self.trees)
        before = self.trees[parents[0]] if parents else Tree({}, {}, {})
        for method in tree.methods if len(parents) < 2 else ():
            if changes := changes_between(before, tree, method):
                self.truth.setdefault(method, {})[number] = changes
        self.trees.append(tree)
        self.parents.append(parents)
        return number

    def _add(self, tree, _, **given):
        count = self._random.randint(1 if self._is_hard else 4, 9)
        statements = tuple(self._statement() for _ in range(count))
        owner = self._random.choice(list(tree.classes))
        method = Method(self._name("work"), owner, ("first",), statements, self._name("Note "))
        tree.methods[next(self._numbers)] = replace(method, **given)

    def _overload(self, tree, number):
        """In the other languages, another class gets a method of that name."""
        method = tree.methods[number]
        namesakes = [each for each in tree.methods.values() if each.name == method.name]
        free = [owner for owner in tree.classes if all(each.owner != owner for each in namesakes)]
        if self.language == "java":
            longest = max((each.parameters for each in namesakes), key=len)
            self._add(tree, None, name=method.name, owner=method.owner, parameters=(*longest, self._name("more")))
        elif free:
            self._add(tree, None, name=method.name, owner=self._random.choice(free))

    def _edit(self, tree, number):
        """The first statement is left to side branches, so that merges have no conflict."""
        statements = list(tree.methods[number].statements)
        at = self._random.randint(1, len(statements))
        statements[at : at + self._random.randint(0, 1)] = [self._statement()]
        tree.methods[number] = replace(tree.methods[number], statements=tuple(statements))

    def _change(self, tree, number, **fields):
        tree.methods[number] = replace(tree.methods[number], **fields)
        if self._is_hard and self._random.random() < 0.5:
            self._edit(tree, number)

    def _rename(self, tree, number):
        self._change(tree, number, name=self._name("task"))

    def _move(self, tree, number):
        taken = {each.owner for each in tree.methods.values() if each.name == tree.methods[number].name}
        if free := [owner for owner in tree.classes if owner not in taken]:
            self._change(tree, number, owner=self._random.choice(free))

    def _rename_and_move(self, tree, number):
        self._change(tree, number, name=self._name("task"), owner=self._random.choice(list(tree.classes)))

    def _add_parameter(self, tree, number):
        method = tree.methods[number]
        longest = max((each.parameters for each in tree.methods.values() if each.name == method.name), key=len)
        self._change(tree, number, parameters=(*longest, self._name("more")))

    def _comment(self, tree, number):
        self._change(tree, number, comment=self._name("Note "))

    def _lay_out(self, tree, number):
        self._change(tree, number, is_spaced=not tree.methods[number].is_spaced)

    def _reorder(self, tree, number):
        tree.methods[number] = tree.methods.pop(number)

    def _remove(self, tree, number):
        if len(tree.methods) > 6:
            del tree.methods[number]

    def _rename_class(self, tree, number):
        owner = tree.methods[number].owner
        tree.classes[owner] = (self._name("Store"), tree.classes[owner][1])

    def _move_class(self, tree, number):
        owner = tree.methods[number].owner
        tree.classes[owner] = (tree.classes[owner][0], self._random.choice(list(tree.files)))

    def _rename_file(self, tree, number):
        tree.files[tree.classes[tree.methods[number].owner][1]] = self._file_name()

    def _step(self, operations):
        tree = self.trees[self._tip].copy()
        for number in self._random.sample(list(tree.methods), self._random.randint(1, 3)):
            self._random.choice(operations)(tree, number)
        self._tip = self._commit(tree, [self._tip])

    def grow(self, commits, *, in_one_file=False):
        operations = [*[self._edit] * 6, self._add, self._remove, self._overload, self._rename, self._move]
        operations += [self._add_parameter, self._comment, self._lay_out, self._reorder]
        if not in_one_file:
            operations += [self._rename_and_move, self._rename_class, self._move_class, self._rename_file]
        while len(self.trees) < commits:
            if self._random.random() < 0.1:
                self._branch_and_merge(operations)
            else:
                self._step(operations)
        return self

    def _branch_and_merge(self, operations):
        side = self.trees[self._tip].copy()
        firsts = {number: self._statement() for number in self._random.sample(list(side.methods), 3)}

        def edited(tree):
            for number in firsts.keys() & tree.methods.keys():
                method = tree.methods[number]
                tree.methods[number] = replace(method, statements=(firsts[number], *method.statements[1:]))
            return tree

        branch = self._commit(edited(side), [self._tip])
        self._step(operations)
        self._step(operations)
        self._tip = self._commit(edited(self.trees[self._tip].copy()), self._random.sample([self._tip, branch], 2))

    def write(self, root):
        """Makes it a repository. A commit's message is its number."""
        stream, written = [], {}
        for number, (tree, parents) in enumerate(zip(self.trees, self.parents, strict=True)):
            stream.append(
                f"commit refs/heads/main\nmark :{number + 1}\ncommitter A <a@b> {1_600_000_000 + number} +0000\n"
            )
            stream.append(f"data {len(str(number))}\n{number}\n")
            stream += [f"{word} :{parent + 1}\n" for word, parent in zip(("from", "merge"), parents, strict=False)]
            written[number], earlier = rendered(self.language, tree)[0], written[parents[0]] if parents else {}
            stream += [f"D {path}\n" for path in earlier.keys() - written[number].keys()]
            for path, content in written[number].items() - earlier.items():
                stream.append(f"M 644 inline {path}\ndata {len(content)}\n{content}\n")
        Path(root).mkdir(parents=True)
        git(root, "init", "-q", "-b", "main")
        git(root, "fast-import", "--quiet", feed="".join(stream).encode())
        git(root, "reset", "-q", "--hard")
        return Path(root)

    @property
    def targets(self):
        """By the number of each method that there is now."""
        return rendered(self.language, self.trees[self._tip])[1]
