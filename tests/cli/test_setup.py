"""`lspan setup`, its hook, help and completion, as commands."""

import io
import json
import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path
from textwrap import dedent

import pytest
import yaml

from lspan.cli import commands
from lspan.cli.examples import EXAMPLES
from lspan.cli.help import help_text
from lspan.cli.table import COMMANDS
from lspan.setup import hook, texts
from lspan.setup.clients import CLIENTS, user_folders
from lspan.setup.jsonc import Document
from mcp_front.table import BY_NAME, TOOLS
from tests.harness.commands import commit_all
from tests.harness.node_tools import node
from tests.harness.places import at
from tests.harness.support import REPOSITORY, command, contents, shop, write

# A client's file in a project and for a user, and the key of its servers, as its documentation gives them.
PLACES = {
    "claude-code": (".mcp.json", ".claude.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
    "vscode": (".vscode/mcp.json", ".config/Code/User/mcp.json", "servers"),
    "codex": (".codex/config.toml", ".codex/config.toml", "mcp_servers"),
    "zed": (".zed/settings.json", ".config/zed/settings.json", "context_servers"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
    "opencode": ("opencode.json", ".config/opencode/opencode.json", "mcp"),
}
# The same for its instructions, and for its hook with the event.
GUIDANCE = {
    "claude-code": ("CLAUDE.md", ".claude/CLAUDE.md"),
    "cursor": (".cursor/rules/lspan.mdc", None),
    "vscode": (".github/copilot-instructions.md", ".copilot/instructions/lspan.instructions.md"),
    "codex": ("AGENTS.md", ".codex/AGENTS.md"),
    "zed": ("AGENTS.md", ".config/zed/AGENTS.md"),
    "gemini": ("GEMINI.md", ".gemini/GEMINI.md"),
    "opencode": ("AGENTS.md", ".config/opencode/AGENTS.md"),
}
HOOKS = {
    "claude-code": (".claude/settings.json", ".claude/settings.json", "PostToolUse"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json", "postToolUse"),
    "vscode": (".github/hooks/lspan.json", ".copilot/hooks/lspan.json", "PostToolUse"),
    "codex": (".codex/hooks.json", ".codex/hooks.json", "PostToolUse"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json", "AfterTool"),
    "opencode": (".opencode/plugins/lspan.js", ".config/opencode/plugins/lspan.js", "tool.execute.after"),
}
SKILLS = {
    "claude-code": (".claude/skills", ".claude/skills"),
    "cursor": (".cursor/skills", ".cursor/skills"),
    "vscode": (".github/skills", ".copilot/skills"),
    "codex": (".agents/skills", ".agents/skills"),
    "zed": (".agents/skills", ".agents/skills"),
    "gemini": (".gemini/skills", ".gemini/skills"),
    "opencode": (".opencode/skills", ".config/opencode/skills"),
}


@pytest.fixture
def setup(tmp_path, monkeypatch, capsys):
    """Runs `lspan setup` in tmp_path/root, with tmp_path/home for a home."""
    for name in ("root", "home"):
        (tmp_path / name).mkdir()
    for variable in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "root")
    return lambda *words: (commands.run(["setup", *words]), *capsys.readouterr())


def parsed(path):
    text = path.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else Document(text, trailing_commas=True).get()


def command_in(entry):
    return entry["command"] if isinstance(entry["command"], list) else [entry["command"], *entry["args"]]


@pytest.mark.parametrize("user", [False, True])
@pytest.mark.parametrize("client", PLACES)
def test_it_merges_keeps_the_rest_and_changes_nothing_the_second_time(tmp_path, setup, client, user):
    key, flags = PLACES[client][2], ["--user"] * user
    path = tmp_path / ("home" if user else "root") / PLACES[client][user]
    toml = f'# mine\nmodel = "é"\n\n[{key}.other] # why\ncommand = "x"\n\n# about last\n[last]\n'
    jsonc = f'\ufeff// mine\r\n{{\r\n  "model": "é",\r\n  "{key}": {{\r\n    "other": {{"command": "x"}} // why\r\n  }}\r\n}}'
    before = toml if client == "codex" else jsonc
    write(path.parent, {path.name: before})
    path.chmod(0o640)
    flags += ["--guidance"] * (not user or client != "cursor") + ["--hook", "--search-hook"] * (client != "zed")

    untouched = contents(tmp_path)
    code, shown, _ = setup(client, *flags, "--print")
    assert (code, contents(tmp_path)) == (0, untouched) and '"serve"' in shown
    assert setup(client, *flags)[0] == 0
    servers = parsed(path)[key]
    assert servers["other"] == {"command": "x"}
    after = ["--default-root", "${workspaceFolder}"] if client == "cursor" else []
    assert command_in(servers["lspan"])[-len(after) - 1 :] == ["serve", *after]
    rest = iter(path.read_bytes().decode())
    assert all(character in rest for character in before) and path.stat().st_mode & 0o777 == 0o640
    assert not contents(tmp_path / ("root" if user else "home"))
    folder = tmp_path / ("home" if user else "root")
    if guidance := GUIDANCE[client][user]:
        assert "lspan:start" in (folder / guidance).read_text()
    if places := HOOKS.get(client):
        assert f'"{places[2]}"' in (folder / places[user]).read_text()
    skill = yaml.safe_load((folder / SKILLS[client][user] / "lspan/SKILL.md").read_text().split("---\n")[1])
    assert skill["name"] == "lspan" and 0 < len(skill["description"]) <= 1024
    if client in ("cursor", "vscode"):
        assert parsed(folder / places[user])["version"] == 1

    first, stamp = contents(tmp_path), path.stat().st_ino
    code, said, _ = setup(client, *flags)
    assert (code, contents(tmp_path), path.stat().st_ino) == (0, first, stamp) and "updated" not in said

    code, said, _ = setup(client, *["--user"] * user, "--remove", "--print")
    assert (code, contents(tmp_path)) == (0, first) and f"would update: {path}" in said
    assert setup(client, *["--user"] * user, "--remove")[0] == 0
    assert contents(tmp_path) == untouched


@pytest.mark.parametrize("client", PLACES)
def test_the_entry_starts_lspan_and_keeps_the_users_flags_and_environment(setup, client):
    path, key = Path(PLACES[client][0]), PLACES[client][2]
    setup(client, "--read-only", "--profile", "ide-index")
    program = command_in(parsed(path)[key]["lspan"])
    assert program[-3:] == ["--profile", "ide-index", "--read-only"]
    assert subprocess.check_output([*program[: program.index("serve")], "--version"], env={}).startswith(b"lspan ")
    text = path.read_text().replace(program[0], "/gone/lspan")
    path.write_text(
        text + "env = {A = 1}\n" if client == "codex" else text.replace('"command"', '"env": {"A": 1}, "command"')
    )
    setup(client)
    entry = parsed(path)[key]["lspan"]
    assert (command_in(entry), entry["env"]) == (program, {"A": 1})


@pytest.mark.parametrize(
    ("client", "name", "content", "reason"),
    [
        ("claude-code", ".mcp.json", '{"mcpServers": {\n', "line 2"),
        ("claude-code", ".mcp.json", '{"a": 1,}', "line 1"),
        ("claude-code", ".mcp.json", "[]", "top level"),
        ("claude-code", ".mcp.json", b"\xff{}", "UTF-8"),
        ("claude-code", ".mcp.json/x", "", "not a file"),
        ("claude-code", ".mcp.json", '{"mcpServers": []}', "mcpServers is not an object"),
        ("claude-code", ".mcp.json", '{"mcpServers": {"lspan": {"url": "u"}}}', "not a command"),
        ("claude-code", ".claude/settings.json", '{"hooks": {"PostToolUse": {}}}', "not a list"),
        ("codex", ".codex/config.toml", "[a\n", "line 1"),
        ("codex", ".codex/config.toml", "mcp_servers = 1\n", "not a table"),
        ("codex", ".codex/config.toml", '[mcp_servers.lspan]\nenv_vars = "A"\n', "not a list"),
        ("opencode", ".opencode/plugins/lspan.js", "// mine\n", "did not write"),
    ],
)
def test_a_malformed_file_is_refused_and_no_file_changes(tmp_path, setup, client, name, content, reason):
    before = contents(write(tmp_path / "root", {name: content}))
    code, _, said = setup(client, "--guidance", "--hook")
    assert (code, contents(tmp_path / "root")) == (2, before) and reason in said and name.removesuffix("/x") in said


@pytest.mark.parametrize("servers", ['mcp_servers = {a = {command = "x"}}\n', 'mcp_servers.a.command = "x"\n[b]'])
def test_other_ways_to_write_a_table(tmp_path, setup, servers):
    write(".", {".codex/config.toml": servers})
    setup("codex")
    assert list(parsed(Path(".codex/config.toml"))["mcp_servers"]) == ["a", "lspan"]


@pytest.mark.parametrize(
    ("old", "new"),
    [(["--read-only"], ["--default-root", "${workspaceFolder}", "--read-only"]), (["--root=/a"], ["--root=/a"])],
)
def test_an_older_entry_of_cursor_gains_the_workspace_unless_it_has_a_root(setup, old, new):
    write(
        ".", {".cursor/mcp.json": json.dumps({"mcpServers": {"lspan": {"command": "lspan", "args": ["serve", *old]}}})}
    )
    setup("cursor")
    assert parsed(Path(".cursor/mcp.json"))["mcpServers"]["lspan"]["args"][-len(new) - 1 :] == ["serve", *new]


def test_codex_passes_on_every_documented_setting_and_the_users_own_names(setup):
    own = '["MINE", {name = "GOFLAGS", source = "local"}]'
    write(".", {".codex/config.toml": f'[mcp_servers.lspan]\ncommand = "lspan"\nenv_vars = {own}\n'})
    setup("codex")
    passed = parsed(Path(".codex/config.toml"))["mcp_servers"]["lspan"]["env_vars"]
    assert passed[:2] == ["MINE", {"name": "GOFLAGS", "source": "local"}] and "GOFLAGS" not in passed
    documented = re.findall(
        r"^\| `(LSPAN_\w+)`", "".join(map(Path.read_text, REPOSITORY.glob("docs/*.md"))), re.MULTILINE
    )
    needed = {*documented, "XDG_STATE_HOME", "HTTPS_PROXY", "SSL_CERT_FILE", "JAVA_HOME", "GOPROXY", "PYTHONPATH"}
    assert len(documented) > 10 and needed <= set(passed[2:]), "add it to lspan/setup/variables.py"


def test_links_are_followed_for_a_user_and_not_out_of_a_project(tmp_path, setup):
    write(tmp_path, {"dotfiles/claude.json": "{}"})
    for link in ("home/.claude.json", "root/.mcp.json"):
        (tmp_path / link).symlink_to(tmp_path / "dotfiles/claude.json")
    code, _, said = setup("claude-code")
    assert (code, (tmp_path / "dotfiles/claude.json").read_text()) == (2, "{}") and "leads out" in said
    setup("claude-code", "--user")
    assert "lspan" in parsed(tmp_path / "dotfiles/claude.json")["mcpServers"]


def test_the_file_that_a_client_already_reads_is_the_one_changed(setup):
    write(".", {"opencode.jsonc": "{}", ".rules": "Be brief.\n"})
    setup("opencode")
    setup("zed", "--guidance")
    skills = [f"{SKILLS[client][0]}/lspan/SKILL.md" for client in ("zed", "opencode")]
    assert set(contents(".")) == {".rules", ".zed/settings.json", "opencode.jsonc", *skills}
    assert Path(".rules").read_text().startswith("Be brief.\n\n<!-- lspan")


@pytest.mark.parametrize(
    ("client", "present", "read"),
    [
        ("zed", ".config/zed/.rules", ".config/zed/AGENTS.md"),
        ("opencode", ".config/opencode/CLAUDE.md", ".config/opencode/AGENTS.md"),
        ("opencode", ".claude/CLAUDE.md", ".claude/CLAUDE.md"),
        ("opencode", ".config/opencode/opencode.jsonc", ".config/opencode/opencode.jsonc"),
        ("codex", ".codex/AGENTS.override.md", ".codex/AGENTS.override.md"),
    ],
)
def test_a_users_files_have_their_own_order(tmp_path, setup, client, present, read):
    home = write(tmp_path / "home", {present: ""})
    setup(client, "--user", "--guidance")
    assert "lspan" in (home / read).read_text()


@pytest.mark.parametrize(("platform", "zed"), [("linux", "/x/zed"), ("darwin", "/h/.config/zed")])
def test_variables_move_folders_as_they_do_for_the_client(monkeypatch, platform, zed):
    monkeypatch.setattr("sys.platform", platform)
    folders = user_folders({"XDG_CONFIG_HOME": "/x", "COPILOT_HOME": "/c"}, "/h")
    assert CLIENTS["zed"].servers.user.format(**folders) == f"{zed}/settings.json"
    assert CLIENTS["vscode"].hook.file.user.format(**folders) == "/c/hooks/lspan.json"


@pytest.mark.parametrize(
    ("words", "said"),
    [("", "neovim"), ("claude", "claude-code"), ("zed --hook", "no hooks"), ("zed extra", "extra"),
     ("zed --tools some", "core"), ("cursor --user --guidance", "--user"), ("neovim --hook", "--hook")],
)  # fmt: skip
def test_bad_usage(tmp_path, setup, words, said):
    code, _, errors = setup(*words.split())
    assert (code, contents(tmp_path)) == (2, {}) and said in errors


@pytest.mark.parametrize("client", PLACES)
def test_removal_leaves_nothing_where_there_was_nothing(tmp_path, setup, client):
    setup(client, "--guidance", *["--hook", "--search-hook"] * (client != "zed"))
    assert "deleted: " in setup(client, "--remove")[1] and not list((tmp_path / "root").iterdir())
    assert "nothing" in setup(client, "--remove")[1]


def test_removal_takes_only_the_named_parts_and_only_what_is_ours(setup):
    mine = {"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}
    write(".", {"CLAUDE.md": "Be brief.\n", ".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [mine]}})})
    setup("claude-code", "--guidance", "--hook")
    with_one_hook = contents(".")
    setup("claude-code", "--search-hook", "--hook")
    entries = parsed(Path(".claude/settings.json"))["hooks"]["PostToolUse"]
    assert [entry["hooks"][0]["command"].split()[-1] for entry in entries] == ["mine", "claude-code", "--search"]
    setup("claude-code", "--remove", "--search-hook")
    assert contents(".") == with_one_hook
    write(".", {".claude/skills/lspan/SKILL.md": "mine\n"})
    setup("claude-code")
    setup("claude-code", "--remove")
    assert parsed(Path(".claude/settings.json")) == {"hooks": {"PostToolUse": [mine]}}
    assert (Path("CLAUDE.md").read_text(), Path(".claude/skills/lspan/SKILL.md").read_text()) == (
        "Be brief.\n",
        "mine\n",
    )


def test_removal_from_the_middle_of_a_toml_file_keeps_the_next_tables_comment(setup):
    before, after = 'model = "a"\n\n', "# about last\n[last]\nkey = 1\n"
    write(".", {".codex/config.toml": f'{before}[mcp_servers.lspan]\ncommand = "lspan"\n\n{after}'})
    setup("codex", "--remove")
    assert Path(".codex/config.toml").read_text() == before + after


@pytest.mark.parametrize(
    ("runs", "loaded"),
    [([""], True), (["--tools lazy"], True), (["--tools all"], None), (["--profile ide-index", ""], None),
     (["", "--tools all"], False)],
)  # fmt: skip
def test_only_a_short_list_of_tools_is_always_loaded(setup, runs, loaded):
    for flags in runs:
        setup("claude-code", *flags.split())
    assert parsed(Path(".mcp.json"))["mcpServers"]["lspan"].get("alwaysLoad") is loaded


def test_the_skill_comes_unasked_and_is_never_in_the_way(setup):
    _, printed, beside = setup("claude-code", "--print")
    assert "lspan" in json.loads(printed)["mcpServers"] and "name: lspan" in beside
    setup("claude-code", "--no-skill")
    assert list(contents(".")) == [".mcp.json"]
    setup("gemini", "--profile", "ide-index")
    setup("gemini")
    assert "ide_find_references" in Path(".gemini/skills/lspan/SKILL.md").read_text()
    write(".", {".claude": "a file"})
    code, _, said = setup("claude-code")
    assert code == 0 and "skill is left out" in said


def test_the_texts_for_agents_name_only_tools_and_arguments_that_exist():
    known = {*BY_NAME, *(argument.name for tool in BY_NAME.values() for argument in tool.arguments)}
    named = set(re.findall(r"`([a-z_]+)`", texts.skill(None) + texts.GUIDANCE[None]))
    assert "explore" in named and named - known == {"gaps", "possible", "likely"}


def test_editors_get_lines_and_no_file(tmp_path, setup):
    helix = tomllib.loads(setup("helix")[1])
    assert helix["language-server"]["lspan"]["args"][-1] == "editor"
    servers = {each["name"]: each["language-servers"] for each in helix["language"]}
    assert all(each[-1] == "lspan" for each in servers.values())
    assert servers["python"][:-1] == ["ty", "ruff", "jedi", "pylsp"]  # as `hx --health python` lists them
    assert "#'undo-boundary" in setup("emacs")[1]
    assert '"editor" }' in setup("neovim")[1] and ":add-on? t" in setup("emacs")[1] and not contents(tmp_path)


async def test_the_hook_reports_the_errors_that_are_new(tmp_path, setup):
    root = write(shop("python", tmp_path / "root"), {"shop/old.py": "print(old_fault)\n", "notes.txt": ""})

    def report(client, tool, given):
        event = json.dumps({"cwd": str(root), "tool_name": tool, "tool_input": given})
        done = command("hook", client, cwd="/", input=event)
        assert done.returncode == 0, done.stderr
        reply = json.loads(done.stdout)
        if not reply:
            return ""
        text = reply["additional_context"] if client == "cursor" else reply["hookSpecificOutput"]["additionalContext"]
        nested = {"hookSpecificOutput": {"hookEventName": HOOKS[client][2], "additionalContext": text}}
        shapes = {"cursor": {"additional_context": text}, "vscode": {**nested, "additionalContext": text}}
        assert reply == shapes.get(client, nested)
        return text

    edit = {"file_path": f"{root}/shop/old.py"}
    assert "old_fault" in report("claude-code", "Edit", edit)  # with no commit, every error counts
    git = "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm first"
    subprocess.run(git, shell=True, cwd=root, check=True)
    command("impact", "--since", "HEAD", cwd=root)  # cold, it could outlast the hook's patience on a loaded machine
    assert report("claude-code", "Edit", edit) == ""
    faulty = "\nprint(old_fault)\nprint(new_fault)\n"
    write(root, {"shop/old.py": faulty})
    for client, tool, given in [
        ("claude-code", "Write", edit),
        ("cursor", "Write", edit),
        ("gemini", "replace", {"file_path": "shop/old.py"}),
        ("vscode", "multi_replace_string_in_file", {"replacements": [{"filePath": "notes.txt"}, {"filePath": "shop/old.py"}]}),
        ("vscode", "create", {"path": "shop/old.py"}),
        ("codex", "apply_patch", {"command": "*** Begin Patch\n*** Update File: shop/old.py\n@@\n*** End Patch"}),
    ]:  # fmt: skip
        found = report(client, tool, given)
        assert str(at("shop/old.py", "«»new_fault", faulty)) in found and "old_fault" not in found, client
    write(root, {"shop/cart.py": (root / "shop/cart.py").read_text().replace("def add", "def put")})
    assert str(at("shop/api.py", "cart.«»add")) in report("claude-code", "Edit", {"file_path": "shop/cart.py"})
    assert report("vscode", "read_file", edit) == report("claude-code", "Edit", {"file_path": __file__}) == ""
    assert command("hook", "gemini", cwd=root, input="[").returncode == 1

    setup("opencode", "--hook")
    plugin = (root / ".opencode/plugins/lspan.js").rename(tmp_path / "plugin.mjs")
    assert (await node("plugin.js", plugin, root, "shop/old.py")).startswith("Edited.\n\nlspan checked")


@pytest.fixture
def hook_says(monkeypatch, capsys):
    def run(root, file):
        event = {"cwd": str(root), "tool_name": "Edit", "tool_input": {"file_path": file}}
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())))
        assert commands.run(["hook", "cursor"]) == 0
        return json.loads(capsys.readouterr().out).get("additional_context", "")

    return run


def test_the_hook_says_when_it_did_not_check_the_users_of_a_change(tmp_path, monkeypatch, hook_says):
    user = dedent("""\
        from a import work


        def use():
            return work()
        """)
    commit_all(write(tmp_path, {"a.py": "def work():\n    return 1\n", "b.py": user, "c.py": user}))
    write(tmp_path, {"a.py": "def work():\n    return 2\n"})
    with monkeypatch.context() as patch:
        patch.setattr(hook, "IMPACT_SECONDS", 0.001)
        assert "incomplete: " in (said := hook_says(tmp_path, "a.py")) and "did not finish" in said
    # lspan has no graph for this server, so the hook asks `impact`.
    write(tmp_path, {"settings/servers.toml": "servers.ty.enabled = true\n"})
    monkeypatch.setenv("LSPAN_CONFIG_DIR", str(tmp_path / "settings"))
    for limit, value in (("IMPACT_SECONDS", 0.001), ("CHECKED_USERS", 1), ("REACHED", 1)):
        with monkeypatch.context() as patch:
            patch.setattr(hook, limit, value)
            said = hook_says(tmp_path, "a.py")
        assert "did not finish" in said and "files that use the change" in said, limit
    monkeypatch.setattr(hook, "IMPACT_SECONDS", 600)
    assert hook_says(tmp_path, "a.py") == ""


def test_the_hook_sees_a_file_that_never_spells_what_broke_it(tmp_path, monkeypatch, hook_says):
    files = {
        "a.py": "def work():\n    return 1\n",
        "b.py": "import a\nmade = a.work()\n",
        "c.py": "from b import made\nprint(made + 1, old)\n",
    }
    commit_all(write(tmp_path, files))
    monkeypatch.setattr(hook, "IMPACT_SECONDS", 600)
    write(tmp_path, {"a.py": "def work():\n    return 'one'\n"})
    assert "c.py:2" in (said := hook_says(tmp_path, "a.py")) and '"old"' not in said and "did not finish" not in said
    write(tmp_path, {"a.py": None})
    assert "b.py:1" in hook_says(tmp_path, "a.py")
    # The file is as it was at the commit, but its user is not.
    write(tmp_path, {**files, "b.py": "import a\nmade = a.toil()\n"})
    assert "b.py:2" in hook_says(tmp_path, "a.py")


@pytest.mark.parametrize("share", [0, 0.8, 1000])
def test_the_hook_says_when_its_time_ran_out(tmp_path, monkeypatch, hook_says, share):
    """Before it asks, by the question's timeout, and when that timeout is overrun."""
    write(
        tmp_path,
        {
            "root/a.fake": "work\n",
            "servers.toml": dedent("""\
                [servers.fake]
                language = "fake"
                extensions = [".fake"]
                command = ["sleep", "60"]
                """),
        },
    )
    monkeypatch.setenv("LSPAN_CONFIG_DIR", str(tmp_path))
    monkeypatch.setattr(hook, "HOOK_SECONDS", 2)
    monkeypatch.setattr(hook, "ASKING_SHARE", share)
    said = hook_says(tmp_path / "root", "a.fake")
    assert "did not finish" in said and "incomplete: a.fake" in said


def test_every_hook_entry_calls_the_hook(setup):
    for name, client in CLIENTS.items():
        if client.hook and client.hook.entry:
            setup(name, "--hook")
            (entry,) = parsed(Path(client.hook.file.project))["hooks"][client.hook.event]
            done = subprocess.run(
                entry.get("hooks", [entry])[0]["command"], shell=True, input=b"{}", capture_output=True
            )
            assert (done.returncode, done.stdout) == (0, b"{}\n")


def test_every_command_and_tool_has_help_with_examples_of_itself():
    for name in (*COMMANDS, "ask", *(tool.name for tool in TOOLS)):
        assert "Examples:" in help_text(name), name
        assert any(f"lspan {name.replace('_', '-')}" in example for example in EXAMPLES[name])


@pytest.mark.parametrize(
    ("line", "offered"),
    [("call-h", "call-hierarchy"), ("setup c", "claude-code cursor codex"), ("serve --pro", "--profile"),
     ("serve --profile ''", "ide-index scala-semantic"), ("call_hierarchy x --direction call", "callers callees"),
     ("outline sr", "")],
)  # fmt: skip
def test_completion_in_bash(line, offered, capsys):
    commands.run(["completion", "bash"])
    asking = f'COMP_WORDS=(lspan {line}); COMP_CWORD={len(shlex.split(line))}; _lspan; echo "${{COMPREPLY[*]}}"'
    script = f"{capsys.readouterr().out}\n{asking}"
    assert subprocess.check_output(["bash"], input=script, text=True, env={"PATH": os.defpath}).strip() == offered
