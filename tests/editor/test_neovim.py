"""Real headless Neovim, attached by the lines that `lspan setup neovim` prints, beside a real MCP client."""

import asyncio
import json
import os

from lsp_clients.config.rows import Runtime
from lsp_clients.install import installer
from lspan.settings import settings_of
from tests.harness.rpc import LSPAN, mcp
from tests.harness.support import command, contents, lines, write

LIB, USE = "def work():\n    return 1\n", "from lib import work\n\nwork()\n"
# Each line of standard input is Lua, run in a coroutine that `keys` and `attached` put to sleep until their event.
DRIVER = """
function wake_on(event, options)
  local waiting = coroutine.running()
  vim.api.nvim_create_autocmd(event, vim.tbl_extend("force", options or {}, {once = true, callback = function()
    vim.schedule(function() coroutine.resume(waiting) end) end}))
  coroutine.yield()
end
function keys(typed)
  vim.api.nvim_input(typed .. ":doautocmd User Typed<CR>")
  wake_on("User", {pattern = "Typed"})
end
function edit(file)
  vim.cmd.edit(file)
  wake_on("LspAttach")
end
function text() return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\\n") .. "\\n" end
vim.fn.stdioopen({on_stdin = function(channel, data)
  if data[1] == "" then return vim.cmd("qall!") end
  coroutine.wrap(function() vim.fn.chansend(channel, vim.json.encode({loadstring(data[1])()}) .. "\\n") end)()
end})
"""


async def test_unsaved_typing_is_found_renamed_and_undone_with_one_key(tmp_path, own_daemon):
    nvim = await installer.install_runtime(
        Runtime("nvim", conda=["nvim >=0.11"]), settings_of(dict(os.environ), "/"), print
    )
    root = write(tmp_path / "root", {"lib.py": LIB, "use.py": USE, "other.py": USE, ".git/HEAD": ""})
    attaching = command("setup", "neovim", cwd=root).stdout
    home = write(tmp_path / "home", {"init.lua": attaching + DRIVER})
    env = {
        **os.environ,
        **own_daemon,
        **{f"XDG_{each}_HOME": str(home) for each in ("CONFIG", "DATA", "STATE", "CACHE")},
    }
    env["PATH"] = os.pathsep.join([os.path.dirname(LSPAN), env["PATH"]])
    pipe = asyncio.subprocess.PIPE
    editor = await asyncio.create_subprocess_exec(
        nvim, "--headless", "-n", "-u", home / "init.lua", cwd=root, env=env, stdin=pipe, stdout=pipe
    )

    async def lua(code):
        editor.stdin.write(code.encode() + b"\n")
        return json.loads(await editor.stdout.readline())

    try:
        await lua("edit('use.py') keys('Goprint(work())<Esc>')")
        typed = USE + "print(work())\n"
        async with mcp([LSPAN, "serve", "--format", "json"], own_daemon, root) as client:
            found = await client.data("references", target="work", paths=["use.py"], timeout=300)
            assert (lines(found), found["unsaved"]) == (["use.py:1", "use.py:3", "use.py:4"], ["use.py"])
            assert (await client.data("active_file"))["active"] == "use.py"
            done = await client.data("rename", target="work", new_name="job", timeout=300)
            assert (done["complete"], done["unsaved"], done["diagnostics"]) == (True, ["use.py"], [])
            assert await lua("return text(), vim.bo.modified") == [typed.replace("work", "job"), True]
            renamed = {
                name: text.replace("work", "job").encode() for name, text in (("lib.py", LIB), ("other.py", USE))
            }
            assert contents(root) == {**renamed, "use.py": USE.encode()}
            assert await lua("keys('u') return text()") == [typed]
            assert (await client.data("undo"))["applied"]
            assert contents(root) == {"lib.py": LIB.encode(), "use.py": USE.encode(), "other.py": USE.encode()}
            assert (await client.data("open_file", target="work"))["complete"]
            assert await lua("return vim.fn.expand('%:t'), vim.fn.col('.')") == ["lib.py", 5]
    finally:
        editor.stdin.close()
        await editor.wait()
