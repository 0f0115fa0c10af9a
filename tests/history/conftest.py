import pytest

from tests.harness import support
from tests.harness.histories import git


class Repository:
    def __init__(self, root, open_project):
        self.root, self._open = root, open_project
        root.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *words):
        return git(self.root, *words)

    def write(self, files):
        support.write(self.root, files)

    def commit(self, message, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def open(self, root=None, **env):
        return self._open(root or self.root, **env)


@pytest.fixture
def repository(tmp_path, open_project):
    return Repository(tmp_path / "repository", open_project)
