"""Installing servers, and installing lspan itself."""

import contextlib
import http.server
import os
import shutil
import subprocess
import sys
import threading
from textwrap import dedent

import psutil
import pytest

from lsp_clients.config.rows import Runtime
from lsp_clients.install import locate, maven
from lspan.settings import settings_of
from tests.harness.commands import commit_all, run
from tests.harness.support import (
    LSPAN,
    REPOSITORY,
    answer_of,
    assert_ended,
    command,
    provided,
    shop,
    slow,
    spelt,
    write,
)


@contextlib.contextmanager
def empty_mirror():
    asked = []

    class Empty(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_CONNECT = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Empty) as mirror:
        threading.Thread(target=mirror.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{mirror.server_port}", asked
        finally:
            mirror.shutdown()


@pytest.fixture
def bare(tmp_path):
    """A machine with no server, no Node and no Go."""
    (tmp_path / "bin").mkdir()
    for program in ("sh", "env", "git"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    (tmp_path / "servers.toml").write_text(
        dedent("""\
            [runtimes.go]
            search = []
            [runtimes.java]
            search = []
            """)
    )
    folders = {"PATH": "bin", "LSPAN_SERVERS_DIR": "servers", "LSPAN_CONFIG_DIR": "."}
    return {
        "LSPAN_DAEMON": "never",
        "LSPAN_CACHE_MB": "0",
        **{name: str(tmp_path / each) for name, each in folders.items()},
    }


@pytest.mark.parametrize(("language", "runtime"), [("python", "node"), slow("go", "go"), slow("java", "java")])
def test_a_server_and_its_runtime_are_installed_on_first_need(tmp_path, bare, language, runtime):
    root = shop(language, tmp_path / "shop")
    doctor = command("doctor", cwd=root, env=bare)
    assert (doctor.returncode, f"{runtime}: missing" in doctor.stdout, "run `lspan install" in doctor.stdout) == (
        3,
        True,
        True,
    )
    done = command("references", spelt(language, "Cart.total"), cwd=root, env=bare)
    assert (done.returncode, "total: 3" in done.stdout, f"installing {runtime}" in done.stderr) == (0, True, True), done
    assert command("doctor", cwd=root, env=bare).returncode == 0
    shutil.rmtree(bare["LSPAN_SERVERS_DIR"])


@pytest.mark.slow
def test_gopls_is_built_by_a_newer_go_where_the_machines_is_too_old(tmp_path, bare):
    write(tmp_path, {"bin/go": "#!/bin/sh\necho go version go1.22.0 linux/amd64\n"})
    (tmp_path / "bin/go").chmod(0o755)
    done = command("install", "gopls", cwd=tmp_path, env={**bare, "GOOS": "windows", "GOFLAGS": "-mod=vendor"})
    assert (done.returncode, "installing go into" in done.stderr) == (0, True), done
    assert "v0.23" in run(next(tmp_path.glob("servers/gopls-*/bin/gopls")), "version")
    shutil.rmtree(bare["LSPAN_SERVERS_DIR"])


def test_a_killed_install_and_two_at_once_leave_nothing_broken(tmp_path):
    root = shop("go", tmp_path / "shop")
    env = {**os.environ, "LSPAN_SERVERS_DIR": str(tmp_path / "servers"), "LSPAN_DAEMON": "never", "LSPAN_CACHE_MB": "0"}
    env["PATH"] = os.pathsep.join(each for each in env["PATH"].split(os.pathsep) if not os.path.exists(f"{each}/gopls"))
    with subprocess.Popen([*LSPAN, "install"], cwd=root, env=env, stderr=subprocess.PIPE, text=True) as killed:
        next(line for line in killed.stderr if "gopls" in line and "fetching" in line)
        children = psutil.Process(killed.pid).children(recursive=True)
        killed.kill()
    assert_ended(children)
    assert (
        "is not installed"
        in answer_of("references", "Cart", cwd=root, env={**env, "LSPAN_INSTALL": "never"})["message"]
    )
    both = [subprocess.Popen([*LSPAN, "install", "gopls"], cwd=root, env=env) for _ in range(2)]
    assert [each.wait() for each in both] == [0, 0]
    assert answer_of("references", "Cart", cwd=root, env={**env, "LSPAN_INSTALL": "never"})["complete"]


@pytest.mark.parametrize(
    ("server", "setting", "expected"),
    [
        ("pyright", "npm_config_registry", "/pyright"),
        ("gopls", "GOPROXY", "/golang.org/x/tools/gopls/"),
        ("jdtls", "CONDA_CHANNEL_ALIAS", "/conda-forge/"),
        ("jdtls", "CONDARC", "/mirror/conda-forge/"),
        ("jdtls", "HTTPS_PROXY", ":443"),
    ],
)
def test_mirror_and_proxy_settings_are_honoured(tmp_path, server, setting, expected):
    with empty_mirror() as (address, asked):
        (tmp_path / "condarc").write_text(f"custom_channels:\n  conda-forge: {address}/mirror\n")
        # The runtimes stay where they are; only the server itself is missing.
        (tmp_path / "servers.toml").write_text(
            f'[servers.{server}]\ncommand = ["absent"]\nversion = "0.0.1"\n' + "runtimes = []\n" * (server == "jdtls")
        )
        env = {
            setting: str(tmp_path / "condarc") if setting == "CONDARC" else address,
            "LSPAN_CONFIG_DIR": str(tmp_path),
        }
        if server == "jdtls":
            env["LSPAN_SERVERS_DIR"] = str(tmp_path / "servers")
        done = command("install", server, cwd=tmp_path, env=env)
    assert (done.returncode, "proxy and mirror settings" in done.stderr) == (3, True), done
    assert any(expected in path for path in asked), asked


@pytest.mark.parametrize("source", ["wheel", slow("git")])
def test_installed_outside_the_checkout_it_runs_the_main_job(tmp_path, own_daemon, source):
    copy = tmp_path / "copy"
    shutil.copytree(REPOSITORY, copy, ignore=shutil.ignore_patterns(".*", "node_modules", "__pycache__"))
    run(sys.executable, "-m", "venv", tmp_path / "env")
    pip = [tmp_path / "env/bin/pip", "-q"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", tmp_path, copy)
    else:
        commit_all(copy)
    run(*pip, "install", "--no-compile", next(tmp_path.glob("*.whl"), f"git+{copy.as_uri()}"))
    shutil.rmtree(copy)
    root, lspan = shop("python", tmp_path / "shop"), tmp_path / "env/bin/lspan"
    env = {name: value for name, value in {**os.environ, **own_daemon}.items() if name != "PYTHONPATH"}
    try:
        for words in (
            "definition Cart",
            "references Cart",
            "call-hierarchy checkout",
            "rename Cart Basket",
            "diagnostics",
        ):
            subprocess.run([lspan, *words.split()], cwd=root, env=env, check=True)
    finally:
        subprocess.run([lspan, "daemon", "stop"], env=env)
    assert "class Basket" in (root / "shop/cart.py").read_text()


def maven_row(artifact):
    install = f'{{ maven = ["{artifact}"], program = ["{{java}}", "-cp", "{{prefix}}/lib/*"] }}'
    return f'[servers.tool]\nlanguage = "t"\nextensions = [".t"]\ncommand = ["absent"]\nruntimes = ["java17"]\ninstall = {install}\n'


@pytest.mark.slow
async def test_a_maven_artifact_comes_with_a_class_path_that_runs(tmp_path):
    write(tmp_path, {"servers.toml": maven_row("org.scala-lang:scala3-compiler_3:3.3.7")})
    env = {"LSPAN_CONFIG_DIR": str(tmp_path)}
    prefix = command("install", "tool", cwd=tmp_path, env=env, check=True).stdout.split(": ")[1].strip()
    java = (await provided("jdtls")).runtimes["java"]
    done = subprocess.run([java, "-cp", f"{prefix}/lib/*", "dotty.tools.dotc.Main", "-version"], capture_output=True)
    assert b"3.3.7" in done.stdout + done.stderr


async def test_a_failed_install_names_the_artifact_and_is_not_tried_by_every_question(open_project):
    with empty_mirror() as (address, asked):
        lspan = open_project({"a.t": "work\n"}, maven_row("org.example:absent:1.0"), COURSIER_REPOSITORIES=address)
        first = await lspan.call("references", target="a.t:1:1")
        assert (first["error"], "org.example:absent:1.0" in first["message"]) == ("server_missing", True), first
        assert any("/org/example/absent/1.0/" in path for path in asked)
        asked.clear()
        assert (await lspan.call("references", target="a.t:1:1"), asked) == (first, [])
        await lspan.whole("restart")
        assert (await lspan.call("references", target="a.t:1:1"))["error"] == "server_missing" and asked


def test_maven_takes_the_users_mirror_and_proxy(tmp_path, monkeypatch):
    mirrors = "".join(
        f"<mirror><mirrorOf>{of}</mirrorOf><url>http://127.0.0.1/{name}</url></mirror>"
        for of, name in (("*,!central", "other"), ("central", "ours"))
    )
    write(tmp_path, {"settings.xml": f'<settings xmlns="urn:maven"><mirrors>{mirrors}</mirrors></settings>'})
    (tmp_path / ".m2").symlink_to(tmp_path)
    monkeypatch.delenv("COURSIER_REPOSITORIES", raising=False)
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:3128")
    assert maven.coursier_variables({"HOME": str(tmp_path)}) == {"COURSIER_REPOSITORIES": "http://127.0.0.1/ours"}
    assert {"-Dhttps.proxyHost=127.0.0.1", "-Dhttps.proxyPort=3128"} <= set(maven.proxy_properties(os.environ))


async def test_a_runtime_that_is_too_new_is_passed_over(tmp_path):
    for version in ("25.0.1", "21.0.5", "17.0.2"):
        write(tmp_path, {f"{version}/java": f"#!/bin/sh\necho 'openjdk version \"{version}\"'\n"})
        (tmp_path / version / "java").chmod(0o700)
    settings = settings_of({"PATH": f"{tmp_path}/25.0.1:{tmp_path}/17.0.2:{tmp_path}/21.0.5"}, "/")
    runtime = Runtime("java", minimum="21", below="25")
    assert await locate.find_runtime(runtime, settings) == f"{tmp_path}/21.0.5/java"
