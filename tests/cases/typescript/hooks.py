"""$RUNNERS is the package with the compiler and the test runners that a project would install."""

from tests.harness.node_tools import FOLDER


def environment():
    return {"RUNNERS": str(FOLDER / "runners")}
