"""`lspan setup CLIENT`. Every file is read and merged before the first one is written."""

import contextlib
import difflib
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TextIO

from adapter.core.roots.roots import checked_root, enclosing_worktree
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside
from lspan import link, serve_options, words
from lspan.setup import merge, removal
from lspan.setup.clients import CLIENTS, Client, File, Hook, user_folders
from lspan.setup.editors import EDITORS, attaching
from lspan.setup.texts import GUIDANCE

NAMES = (*CLIENTS, *EDITORS)
_PARTS = ("guidance", "skill", "hook", "search_hook")  # beside the server's entry
_BOM = "\ufeff"

Step = tuple[str, Callable[[str], str]]


def run(positionals: list[str], options: words.Options) -> int:
    name = positionals[0] if positionals else ""
    if name not in NAMES:
        problem = f"lspan cannot set up {name!r}" if name else "lspan setup needs a client"
        raise Failure("bad_argument", f"{problem}. Name one of these.", difflib.get_close_matches(name, NAMES) or NAMES)
    user, printing = words.switch(options, "user"), words.switch(options, "print")
    if name in EDITORS:
        words.nothing_left(f"setup {name}", positionals[1:], options)
        print(EDITORS[name].where, file=sys.stderr)
        print(attaching(name, program(shared=True)))
        return 0
    client, cwd, home = CLIENTS[name], link.working_folder(), os.path.expanduser("~")
    named = options.pop("root", None)
    root = checked_root(named[-1], cwd) if named else enclosing_worktree(checked_root(cwd, "/"), home)

    def path_of(file: File) -> str:
        if not user:
            place = partial(os.path.join, root)
            return _within(root, _in_use(place, file.rather, file.project, file.otherwise))
        if not file.user:
            raise Failure("unsupported", f"{name} keeps a user's instructions in no file. Leave out --user.")
        folders = user_folders(os.environ, home)
        return _in_use(lambda path: path.format(**folders), file.user_rather, file.user, file.user_otherwise)

    is_removal, flagged = words.switch(options, "remove"), set(options)
    parts = {part for part in _PARTS if words.switch(options, part)}
    files = _Files(name, path_of)
    if is_removal:
        steps = _removals(files, parts or {"server", *_PARTS} - flagged)
        words.nothing_left("setup --remove", positionals[1:], options)
        _remove(_merged(steps), top=home if user else root, is_dry=printing)
        return 0
    steps, profile = _steps(files, program(shared=not user), options, parts)
    words.nothing_left("setup", positionals[1:], options)
    unasked = [] if "skill" in flagged else _skill_if_possible(files, profile)
    if printing:
        _print(steps, sys.stdout)
        _print(unasked, sys.stderr)
        return 0
    for path, (old, new) in _merged([*steps, *unasked]).items():
        if new == old:
            print(f"unchanged: {path}")
        else:
            _write(path, new)
            print(f"{'created' if old is None else 'updated'}: {path}")
    print(client.afterwards)
    if "guidance" not in flagged:
        print("Agents seldom leave grep unasked: --guidance adds a few lines to their instruction file.")
    if client.hook and "hook" not in flagged:
        print("--hook tells the agent of the errors that each of its own edits brings.")
    if client.hook and "search_hook" not in flagged and not profile:
        print("--search-hook adds a symbol's declarations and known uses to the agent's own grep for it.")
    return 0


def program(*, shared: bool) -> list[str]:
    """The words that start lspan. A file that is shared with others says `lspan`, if that works outside this shell."""
    found = shutil.which("lspan")
    own = os.path.join(os.path.dirname(sys.executable), "lspan")
    activated = found == own and sys.prefix != sys.base_prefix
    if found and (not os.path.exists(own) or os.path.samefile(found, own)):
        return ["lspan"] if shared and not activated else [os.path.abspath(found)]
    return [own] if os.path.exists(own) else [sys.executable, "-P", "-m", "lspan"]


class _Files:
    """The paths of one client's files, in the project or for the user."""

    def __init__(self, name: str, path_of: Callable[[File], str]) -> None:
        self.name, self.client, self._path_of = name, CLIENTS[name], path_of

    def servers(self) -> str:
        return self._path_of(self.client.servers)

    def guidance(self) -> tuple[str, str]:
        """With what a file of lspan's own starts with."""
        path = self._path_of(self.client.guidance)
        return path, self.client.guidance_head if os.path.basename(path).startswith("lspan.") else ""

    def skill(self) -> str:
        project, user = (f"{folder}/{merge.NAME}/SKILL.md" for folder in self.client.skills[:2])
        return self._path_of(File(project, user))

    def hook(self, call: merge.HookCall) -> tuple[Hook, str]:
        if not (hook := self.client.hook):
            flag = "--search-hook" if call.is_search else "--hook"
            advice = f"Leave out {flag}; --guidance tells the agent when to ask."
            raise Failure("unsupported", f"{self.name} has no hooks. {advice}")
        if hook.entry or not call.is_search:
            return hook, self._path_of(hook.file)
        project, user = (str(path).removesuffix(".js") + "-search.js" for path in hook.file[:2])
        return hook, self._path_of(File(project, user))

    def hook_calls(self, parts: set[str]) -> list[merge.HookCall]:
        return [merge.HookCall(self.name, part == "search_hook") for part in ("hook", "search_hook") if part in parts]


def _steps(files: _Files, lspan: list[str], options: words.Options, parts: set[str]) -> tuple[list[Step], str | None]:
    """Also the profile that the entry will have."""
    client, given = files.client, set(options)
    flags = []
    for key, value in serve_options.take(options).items():
        if key in given and value:
            flags.append(f"--{key.replace('_', '-')}")
            if isinstance(value, str):
                flags.append(value)
    path = files.servers()
    merger = merge.server_in_toml if path.endswith(".toml") else merge.server_in_json
    steps: list[Step] = [(path, partial(merger, client=client, program=lspan, flags=flags))]
    profile = merge.option_in(flags or _present_flags(client, path), "--profile")
    if profile not in GUIDANCE:
        profile = None
    if "guidance" in parts:
        path, head = files.guidance()
        steps.append((path, partial(merge.guidance_in, head=head, profile=profile)))
    if "skill" in parts:
        steps.append((files.skill(), partial(merge.skill_in, profile=profile)))
    for call in files.hook_calls(parts):
        hook, path = files.hook(call)
        add = merge.hook_in_json if hook.entry else merge.hook_as_plugin
        steps.append((path, partial(add, client=client, hook=hook, program=lspan, call=call)))
    return steps, profile


def _present_flags(client: Client, path: str) -> list[str]:
    try:
        text = (_read(path) or "").removeprefix(_BOM)
        return merge.flags_of(client, merge.entry_in(text, client, is_toml=path.endswith(".toml")))
    except ValueError:  # the merge reports it
        return []


def _skill_if_possible(files: _Files, profile: str | None) -> list[Step]:
    """Nobody has asked for it, so a place that cannot take it does not fail the rest."""
    try:
        path = files.skill()
        _read(path)
        existing = next(folder for folder in Path(path).parents if folder.exists())
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            raise ValueError(f"{existing} cannot be written")
    except (Failure, ValueError, OSError) as error:
        print(f"The skill is left out: {error}", file=sys.stderr)
        return []
    return [(path, partial(merge.skill_in, profile=profile))]


def _removals(files: _Files, parts: set[str]) -> list[Step]:
    """A file that the client lacks, or that lies outside the project, is none that lspan has written."""
    client = files.client
    steps: list[Step] = []
    if "server" in parts:
        path = files.servers()
        remove = removal.server_from_toml if path.endswith(".toml") else removal.server_from_json
        steps.append((path, partial(remove, client=client)))
    if "guidance" in parts:
        with contextlib.suppress(Failure):
            path, head = files.guidance()
            steps.append((path, partial(removal.guidance_from, head=head)))
    if "skill" in parts:
        with contextlib.suppress(Failure):
            steps.append((files.skill(), removal.skill_from))
    for call in files.hook_calls(parts):
        with contextlib.suppress(Failure):
            hook, path = files.hook(call)
            from_json = partial(removal.hook_from_json, client=client, hook=hook, call=call)
            steps.append((path, from_json if hook.entry else removal.plugin_from))
    return steps


def _remove(files: dict[str, tuple[str | None, str]], top: str, *, is_dry: bool) -> None:
    changed = {path: new for path, (old, new) in files.items() if old and new != old}
    if not changed:
        print("These settings have nothing of that to remove. --user chooses yours, not the project's.")
    for path, new in changed.items():
        is_deleted = not new.removeprefix(_BOM) and not os.path.islink(path)
        if is_dry:
            print(f"would {'delete' if is_deleted else 'update'}: {path}")
        elif is_deleted:
            _delete(path, top)
            print(f"deleted: {path}")
        else:
            _write(path, new or ("{}\n" if path.endswith((".json", ".jsonc")) else ""))
            print(f"updated: {path}")


def _delete(path: str, top: str) -> None:
    """With the folders below `top` that it leaves empty."""
    os.unlink(path)
    with contextlib.suppress(OSError):
        while (path := os.path.dirname(path)) != top and inside(path, top):
            os.rmdir(path)


def _in_use(place: Callable[[str], str], rather: tuple[str, ...], usual: str, otherwise: tuple[str, ...]) -> str:
    return next(filter(os.path.isfile, map(place, (*rather, usual, *otherwise))), place(usual))


def _within(root: str, path: str) -> str:
    """A link in a cloned project must not lead a write to another of the user's files."""
    if not inside(real := os.path.realpath(path), root):
        raise Failure("refused", f"{path} leads out of the project, to {real}. Add what --print shows yourself.")
    return path


def _print(steps: list[Step], output: TextIO) -> None:
    """Prints what would be added. The paths go to standard error, so that one file's text can be redirected."""
    texts: dict[str, str] = {}
    for path, change in steps:
        texts[path] = change(texts.get(path, ""))
    for path, text in texts.items():
        print(f"For {path}:", file=sys.stderr, flush=True)
        print(text, end="", file=output, flush=True)


def _merged(steps: list[Step]) -> dict[str, tuple[str | None, str]]:
    """The old and the new text of each file. One that does not exist has None for its old text."""
    files: dict[str, tuple[str | None, str]] = {}
    for path, change in steps:
        try:
            if path in files:
                old, text = files[path]
            else:
                old = _read(path)
                text = old or ""
            bom = _BOM if text.startswith(_BOM) else ""
            files[path] = old, bom + change(text.removeprefix(_BOM))
        except ValueError as error:
            reason = "it is not UTF-8" if isinstance(error, UnicodeError) else error
            raise Failure(
                "refused",
                f"{path} cannot be changed: {reason}. Nothing was written. Correct it, or see --print.",
            ) from None
    return files


def _read(path: str) -> str | None:
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise ValueError("it is not a file")
    with open(path, encoding="utf-8", newline="") as file:
        return file.read()


def _write(path: str, text: str) -> None:
    """Writes through a link, as dotfiles often are one, and with the file's mode, as these files hold secrets."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary, exists = f"{path}.{os.urandom(4).hex()}.tmp", os.path.exists(path)
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if exists else 0o666), "wb") as file:
            file.write(text.encode(errors="surrogateescape"))
            file.flush()
            os.fsync(file.fileno())
        if exists:
            shutil.copymode(path, temporary)
        os.replace(temporary, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary)
