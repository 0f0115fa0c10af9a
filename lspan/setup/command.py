"""`lspan setup CLIENT`. Every file is read and merged before the first one is written."""

import contextlib
import difflib
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial

from adapter.core.roots.roots import checked_root, enclosing_worktree
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside
from lspan import link, serve_options, words
from lspan.setup import merge
from lspan.setup.clients import CLIENTS, Client, File, user_folders
from lspan.setup.editors import EDITORS, attaching

NAMES = (*CLIENTS, *EDITORS)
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

    offers = [flag for flag in ("guidance", "hook") if flag not in options and getattr(client, flag)]
    steps = _steps(name, path_of, program(shared=not user), options)
    words.nothing_left("setup", positionals[1:], options)
    if printing:
        _print(steps)
        return 0
    for path, (old, new) in _merged(steps).items():
        if new == old:
            print(f"unchanged: {path}")
        else:
            _write(path, new)
            print(f"{'created' if old is None else 'updated'}: {path}")
    print(client.afterwards)
    if "guidance" in offers:
        print("Agents seldom leave grep unasked: --guidance adds a few lines to their instruction file.")
    if "hook" in offers:
        print("--hook tells the agent of the errors that each of its own edits brings.")
    return 0


def program(*, shared: bool) -> list[str]:
    """The words that start lspan. A file that is shared with others says `lspan`, if that works outside this shell."""
    found = shutil.which("lspan")
    own = os.path.join(os.path.dirname(sys.executable), "lspan")
    activated = found == own and sys.prefix != sys.base_prefix
    if found and (not os.path.exists(own) or os.path.samefile(found, own)):
        return ["lspan"] if shared and not activated else [os.path.abspath(found)]
    return [own] if os.path.exists(own) else [sys.executable, "-P", "-m", "lspan"]


def _steps(name: str, path_of: Callable[[File], str], lspan: list[str], options: words.Options) -> list[Step]:
    client, given = CLIENTS[name], set(options)
    chosen = serve_options.take(options)
    flags = []
    for key, value in chosen.items():
        if key in given and value:
            flags.append(f"--{key.replace('_', '-')}")
            if isinstance(value, str):
                flags.append(value)
    path = path_of(client.servers)
    merger = merge.server_in_toml if path.endswith(".toml") else merge.server_in_json
    steps: list[Step] = [(path, partial(merger, client=client, program=lspan, flags=flags))]
    if words.switch(options, "guidance"):
        path = path_of(client.guidance)
        head = client.guidance_head if os.path.basename(path).startswith("lspan.") else ""
        steps.append((path, partial(merge.guidance_in, head=head, profile=chosen["profile"])))
    if words.switch(options, "hook"):
        steps.append(_hook(name, client, path_of, lspan))
    return steps


def _hook(name: str, client: Client, path_of: Callable[[File], str], lspan: list[str]) -> Step:
    if not client.hook:
        raise Failure("unsupported", f"{name} has no hooks. Leave out --hook; --guidance asks the agent to check.")
    merger = merge.hook_in_json if client.hook.entry else merge.hook_as_plugin
    return path_of(client.hook.file), partial(merger, client=client, hook=client.hook, command=[*lspan, "hook", name])


def _in_use(place: Callable[[str], str], rather: tuple[str, ...], usual: str, otherwise: tuple[str, ...]) -> str:
    return next(filter(os.path.isfile, map(place, (*rather, usual, *otherwise))), place(usual))


def _within(root: str, path: str) -> str:
    """A link in a cloned project must not lead a write to another of the user's files."""
    if not inside(real := os.path.realpath(path), root):
        raise Failure("refused", f"{path} leads out of the project, to {real}. Add what --print shows yourself.")
    return path


def _print(steps: list[Step]) -> None:
    """Prints what would be added. The paths go to standard error, so that one file's text can be redirected."""
    texts: dict[str, str] = {}
    for path, change in steps:
        texts[path] = change(texts.get(path, ""))
    for path, text in texts.items():
        print(f"For {path}:", file=sys.stderr, flush=True)
        print(text, end="", flush=True)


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
                f"{path} cannot take lspan: {reason}. Nothing was changed. Correct it, or add what --print shows.",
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
