"""Python moves that no checker would object to, and that would change what the program does."""

import pytest

from tests.harness.support import lines

CONFIG = "DEBUG = False\ndef is_debug(): return DEBUG\n"
BIG = {"a.py": "def big(xs): return max(xs)\n", "main.py": "from a import big\nprint(big([1, 2]))\n"}
MAX = "def max(xs): return 'mine'\n"
NOISY = "print('loaded')\ndef only(): return 1\n"
APP = "class App:\n    def route(self, f): print(f.__name__); return f\napp = App()\n"


@pytest.mark.parametrize(("files", "target", "to", "expected"), [
    ({"config.py": CONFIG, "main.py": "import config\nconfig.DEBUG = True\n"}, "is_debug", "util.py", "assigned anew"),
    ({"config.py": CONFIG, "main.py": "import config as c\nc.DEBUG |= True\n"}, "DEBUG", "flags.py", "main.py:2:3"),
    ({"config.py": CONFIG, "main.py": "import config\nsetattr(config, 'DEBUG', 1)\n"}, "is_debug", "util.py", "assigned anew"),
    ({"config.py": CONFIG, "main.py": "import config\nsetattr(config, 'DEBUG', 1)\n"}, "DEBUG", "flags.py", "by a string"),
    ({"a.py": "from b import N\ndef get(): return N\n", "b.py": "N = 0\ndef up():\n    global N\n    N += 1\n"}, "get", "b.py", "assigned anew"),
    ({"a.py": "def f(): return 1\nf = staticmethod(f)\n"}, "a.py:1:f", "b.py", "tied to its module by f"),
    ({"a.py": "def f(): return __name__\n"}, "f", "b.py", "tied to its module by __name__"),
    ({"a.py": "A = 1\nB = A + 1\nA = 5\n"}, "B", "b.py", "before it is assigned anew"),
    ({**BIG, "b.py": MAX}, "big", "b.py", "means something else in b.py"),
    ({**BIG, "b.py": "from c import max\n", "c.py": MAX}, "big", "b.py", "means something else in b.py"),
    ({**BIG, "b.py": "from c import *\n", "c.py": MAX}, "big", "b.py", "means something else in b.py"),
    ({"a.py": "def sq(): return pow(2, 2)\n", "b.py": "from math import *\n"}, "sq", "b.py", "means something else in b.py"),
    ({**BIG, "b.py": MAX}, "b.max", "a.py", "max would come to mean something else in a.py"),
    ({"a.py": "def floor(x): ...\n", "b.py": "from math import *\nN = floor(1.5)\n"}, "a.floor", "b.py", "b.py:2:5"),
    ({"a.py": MAX, "b.py": "", "c.py": "from b import *\nN = max([1])\n"}, "a.max", "b.py", "c.py:2:5"),
    ({"a.py": "from math import pow\ndef sq(): return pow(2, 2)\n", "b.py": "N = pow(2, 2)\n"}, "sq", "b.py", "b.py:1:5"),
    ({**BIG, "b.py": "import a\ndef f(big): return a.big(big)\n"}, "a.big", "b.py", "would hide big"),
    ({**BIG, "b.py": "import random\n"}, "a.py", "random.py", "would hide the library"),
    ({"c.py": NOISY, "main.py": "from c import only\nonly()\n"}, "only", "b.py", "no longer load c.py"),
    ({**BIG, "b.py": NOISY}, "big", "b.py", "come to load b.py"),
    ({"web.py": APP, "main.py": "from web import app\n@app.route\ndef index(): ...\n"}, "index", "views.py", "may register"),
    ({"a.py": "import os\nHERE = os.path.dirname(__file__)\n"}, "a.py", "lib/", "its own folder"),
])  # fmt: skip
async def test_refused(python, files, target, to, expected):
    assert expected in await python(files).refusal("move", target=target, to=to)


@pytest.mark.parametrize(("files", "target", "expected"), [
    ({"a.py": "def f(): return int.__name__\n", "main.py": "from a import f\nprint(f())\n"}, "f", "from b import f"),
    ({"a.py": "N = 0\n", "main.py": "import a\na.N = 1\nprint(a.N)\n"}, "a.py:1:N", "b.N = 1"),
    ({**BIG, "b.py": "def f(max): return max\nclass C:\n    max = 1\n"}, "big", "from b import big"),
    ({**BIG, "b.py": "from c import *\n", "c.py": f"__all__ = []\n{MAX}"}, "big", "from b import big"),
    ({"a.py": "from math import *\ndef sq(): return pow(2, 2)\n", "main.py": "import a\nprint(a.sq())\n"}, "sq", "from math import pow"),
    ({"c.py": NOISY, "u.py": "from c import only\nN = only()\n", "main.py": "import c, u\n"}, "only", "from b import only"),
])  # fmt: skip
async def test_kept(python, files, target, expected):
    assert expected in await python(files).added("move", target=target, to="b.py")


async def test_patches_that_miss_the_moved_code_are_leftovers(python):
    check = "import config\nfrom unittest.mock import patch\npatch('config.DEBUG')\npatch.object(config, 'DEBUG')\n"
    work = python({"config.py": CONFIG, "check.py": f"{check}print(config.DEBUG)\n"})
    await work.edit("move", target="is_debug", to="util.py", run=False)
    assert lines(work.answer, "leftover_items") == ["check.py:3", "check.py:4"]


async def test_force_overrides(python):
    assert "b.py" in await python({**BIG, "b.py": MAX}).edit("move", target="big", to="b.py", force=True, run=False)


async def test_a_modules_own_names_are_never_imported(python):
    work = python({"a.py": "def f(): return __name__, __doc__, __file__\n"})
    assert "import" not in (await work.edit("move", target="f", to="b.py", force=True, run=False))["b.py"]
