"""`python -m bench.fresh_install [PYTHON]`: a new user's first hour, from a wheel.

It builds the wheel and installs it in a new environment. Then, with an empty home folder and never as root, it runs
every example of `--help` and every `lspan` command in the manual's `sh` blocks on the sample project. Run as root,
it needs a PYTHON that the user `nobody` can read.
"""

import itertools
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lspan.cli.examples import EXAMPLES

REPOSITORY = Path(__file__).parent.parent
# Where to find the package registries, and whom to trust on the way.
KEPT = re.compile(
    r"PIP_.*|UV_.*|npm_config_.*|NPM_CONFIG_.*|CONDA_.*|GO(?:PROXY|SUMDB|FLAGS)|.*_(?:proxy|PROXY)|SSL_CERT_.*|.*_CA_(?:BUNDLE|CERTS)"
)
# These need another shell, a client, an editor, Scala, or an id that only an earlier answer has.
NOT_RUN = re.compile(r"\| source|--http|(?:active|open)-file|-implicit|\bPLAN\b|\bID\b")
# The example needs something that the sample lacks: a symbol, an earlier edit, other shards.
# Bad usage of any other kind is a fault.
ELSEWHERE = re.compile(r"not_found|conflict|shard \d+/\d+: it is missing")


def commands() -> list[tuple[str, str]]:
    found = [(f"{name} --help", line) for name, lines in EXAMPLES.items() for line in lines]
    for page in (REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))):
        for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
            lines = block.replace("\\\n", " ").split("\n")
            found += [(page.name, line) for line in lines if re.match(r"(?:[A-Z_]+=\S+ |echo .*\| )?lspan ", line)]
    return [(where, line) for where, line in found if not NOT_RUN.search(line)]


class Newcomer:
    def __init__(self, folder: Path) -> None:
        self._folder, self._user = folder, pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self._env = {name: value for name, value in os.environ.items() if KEPT.fullmatch(name)}
        self._env |= {"HOME": f"{folder}/home", "PATH": f"{folder}/bin:/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
        if self._user:
            os.chown(folder, self._user.pw_uid, self._user.pw_gid)

    def run(self, line: str, where: str = "") -> "subprocess.CompletedProcess[str]":
        user = {"user": self._user.pw_uid, "group": self._user.pw_gid, "extra_groups": []} if self._user else {}
        return subprocess.run(
            ["bash", "-o", "pipefail", "-c", line], cwd=self._folder / where, env=self._env, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, timeout=900, **user,
        )  # fmt: skip

    def must(self, line: str, where: str = "") -> None:
        if (done := self.run(line, where)).returncode:
            sys.exit(f"{line}\n{done.stdout}{done.stderr}")


def main(python: str) -> int:
    with tempfile.TemporaryDirectory(prefix="lspan-fresh-") as name:
        folder = Path(name)
        subprocess.run([python, "-m", "venv", folder / "builder"], check=True)
        subprocess.run([folder / "builder/bin/pip", "wheel", "-q", "--no-deps", "-w", folder, REPOSITORY], check=True)
        shutil.copytree(REPOSITORY / "tests/projects/python", folder / "sample", ignore=shutil.ignore_patterns("__*__"))
        newcomer = Newcomer(folder)
        newcomer.must(f"mkdir home bin && {python} -m venv tool && tool/bin/pip install -q --no-cache-dir *.whl")
        newcomer.must("ln -s ../tool/bin/lspan bin && cp -r sample shop && lspan --version")
        newcomer.must(f"{python} -m venv .venv && .venv/bin/pip install -q --no-cache-dir pytest", "shop")
        newcomer.must("mkdir .lspan && echo '[servers.pyright]' > .lspan/servers.toml", "shop")
        newcomer.must(
            "printf '.venv\\n__pycache__\\n' > .gitignore && git init -q -b main && git add . && "
            "git -c user.name=n -c user.email=n@n commit -qm first && git update-ref refs/remotes/origin/main HEAD",
            "shop",
        )
        try:
            outcomes = []
            for _, together in itertools.groupby(commands(), key=lambda each: each[0]):
                outcomes += [check(newcomer, where, line) for where, line in together]
                newcomer.must("git checkout -q . && git clean -qfd", "shop")
        finally:
            newcomer.run("lspan daemon stop")
    print(*(f"{outcomes.count(each)} {each}" for each in ("ok", "elsewhere", "FAULT")), sep=", ")
    return "FAULT" in outcomes


def check(newcomer: Newcomer, where: str, line: str) -> str:
    began = time.monotonic()
    done = newcomer.run(line, "shop")
    said = (done.stderr + done.stdout).strip()
    outcome = "ok" if done.returncode in (0, 1) and "Traceback" not in said else "FAULT"
    if done.returncode in (2, 3) and where.endswith(".md") and ELSEWHERE.search(said):
        outcome = "elsewhere"
    print(f"{outcome:9} {time.monotonic() - began:5.1f} s  {where}: {line}", flush=True)
    if outcome != "ok":
        print(f"{'':18}exit {done.returncode}: {said[:400]}", flush=True)
    return outcome


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] if sys.argv[1:] else os.path.realpath(sys.executable)))
