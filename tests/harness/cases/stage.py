"""A root and its engine. Cases with the same settings take turns on one, and so share its servers."""

import asyncio
import functools
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

from adapter.core.roots.workspace import Workspace
from adapter.files.contents import Contents
from tests.harness.commands import git
from tests.harness.inprocess import InProcess
from tests.harness.pipeline import program
from tests.harness.support import PROJECTS, contents, provided, state, write


def sharing_key(case):
    """Cases with equal keys can share a stage."""
    if case.settings.fresh:
        return case.id
    names = ("project", "files", "env", "servers", "programs", "git")
    return repr([case.folder.name, *(getattr(case.settings, name) for name in names)])


def base_files(settings):
    files = contents(PROJECTS / settings.project) if settings.project else {}
    assert files or not settings.project, f"there is no tests/projects/{settings.project}"
    return files | {name: text.encode() for name, text in settings.files.items()}


@functools.cache
def _hooks(folder):
    file = folder / "hooks.py"
    return runpy.run_path(str(file)) if file.exists() else {}


class Stage:
    def __init__(self, case, folder):
        self.key, self.hooks = sharing_key(case), _hooks(case.folder)
        self.folder = Path(os.path.realpath(folder))
        self.root, self.scratch = self.folder / "root", self.folder / "scratch"
        self.root.mkdir()
        self.scratch.mkdir()
        self.env = {}
        self.lspan = None
        self._loaded = None

    async def open(self, settings):
        known = {"ROOT": str(self.root), "SCRATCH": str(self.scratch), "PYTHON_PREFIX": sys.prefix}
        self.env = self.hooks["environment"]() if "environment" in self.hooks else {}
        self.env |= {name: Template(value).substitute(os.environ | known) for name, value in settings.env.items()}
        for name, package in settings.programs.items():
            path = self.env.get("PATH", os.environ["PATH"])
            self.env["PATH"] = f"{path}{os.pathsep}{os.path.dirname(await program(name, package))}"
        own = {"LSPAN_CONFIG_DIR": str(write(self.folder / "config", {"servers.toml": settings.servers}))}
        self.lspan = InProcess(self.root, **own | self.env)
        # Equal projects share cached answers, and tests must not.
        Workspace(str(self.root), self.lspan.settings.state_dir, Contents()).forget_answers()
        self.env |= known

    def load(self, files, *, commit):
        """Leaves just these files in the root. One that is right already is not touched."""
        if self._loaded == (files, state(self.root)):
            return
        folders = {str(parent) for name in files for parent in Path(name).parents}
        for name, (data, mode) in sorted(state(self.root).items(), reverse=True):
            path = self.root / name
            if data is None and name not in folders:
                shutil.rmtree(path)
            elif data is not None and (name not in files or path.is_symlink() or mode & 0o111):
                path.unlink()
        present = contents(self.root)
        write(self.root, {name: data for name, data in files.items() if present.get(name) != data})
        if commit:
            git(self.root, "init", "-q", "-b", "main")
            git(self.root, "add", "-A")
            git(self.root, "commit", "-qm", "Import", "--allow-empty")
        self.prepare()
        self._loaded = (dict(files), state(self.root))

    def prepare(self):
        if "prepare" in self.hooks:
            self.hooks["prepare"](self)

    async def shell(self, command, settings):
        """The exit code and all output."""
        env = os.environ | self.env
        folders = [os.path.dirname(sys.executable)]
        if settings.runtimes_of:
            server = await provided(settings.runtimes_of)
            folders += map(os.path.dirname, server.runtimes.values())
            env["SERVER"] = server.program.path
        env |= {"PATH": os.pathsep.join([*folders, env["PATH"]]), "PYTHONDONTWRITEBYTECODE": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"}
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = await asyncio.to_thread(subprocess.run, ["sh", "-ec", command], cwd=self.root, env=env, **options)
        return done.returncode, done.stdout.decode(errors="backslashreplace")

    async def run_program(self, settings):
        if settings.run:
            return await self.shell(settings.run, settings)
        assert "run" in self.hooks, "the step `run` needs the setting `run`"
        return self.hooks["run"](self)


class Stages:
    """Keeps the last stage open for the next case."""

    def __init__(self, new_folder):
        self._new_folder, self._stage = new_folder, None

    async def stage_for(self, case):
        if self._stage is None or self._stage.key != sharing_key(case):
            await self.close()
            stage = Stage(case, self._new_folder())
            await stage.open(case.settings)
            self._stage = stage
        return self._stage

    async def close(self):
        stage, self._stage = self._stage, None
        if stage:
            await stage.lspan.engine.close()
