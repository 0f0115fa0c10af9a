"""The lines that attach `lspan editor` to an editor. An editor's settings are code, so they are only printed."""

import json
from collections.abc import Callable
from typing import NamedTuple

from lsp_clients.config import catalog


class Editor(NamedTuple):
    where: str
    lines: Callable[[list[str]], str]  # from the command, each word a string literal


def _neovim(command: list[str]) -> str:
    return (
        'vim.lsp.config("lspan", {\n'
        f"  cmd = {{ {', '.join(command)} }},\n"
        '  root_markers = { ".git" },\n'
        "  flags = { debounce_text_changes = 0 }, -- or a question would miss the last keystrokes\n"
        "})\n"
        'vim.lsp.enable("lspan")'
    )


def _helix(command: list[str]) -> str:
    languages = (
        f'[[language]]\nname = "{spec.language}"\nlanguage-servers = {json.dumps([*spec.helix_servers, "lspan"])}'
        for spec in catalog.shipped().servers.values()
        if spec.helix_servers
    )
    server = f"[language-server.lspan]\ncommand = {command[0]}\nargs = [{', '.join(command[1:])}]"
    return "\n\n".join([server, *languages])


def _emacs(command: list[str]) -> str:
    return (
        "(with-eval-after-load 'lsp-mode\n"
        "  (add-hook 'lsp-before-apply-edits-hook #'undo-boundary) ; or undoing an edit takes your last typing too\n"
        "  (lsp-register-client\n"
        "   (make-lsp-client :server-id 'lspan\n"
        f"                    :new-connection (lsp-stdio-connection '({' '.join(command)}))\n"
        "                    :activation-fn (lambda (_file _mode) (derived-mode-p 'prog-mode))\n"
        "                    :add-on? t)))"
    )


EDITORS = {
    "neovim": Editor("Add these lines to init.lua (Neovim 0.11 or later).", _neovim),
    "helix": Editor("Add these lines to languages.toml, naming the servers that you use before lspan.", _helix),
    "emacs": Editor("Add these lines to your init file. They need lsp-mode: Eglot runs one server a buffer.", _emacs),
}


def attaching(editor: str, program: list[str]) -> str:
    return EDITORS[editor].lines([json.dumps(word, ensure_ascii=False) for word in (*program, "editor")])
