"""`doctor` advises stubs only where they would remove false errors."""

import sys

from tests.harness.commands import run
from tests.harness.support import command, write


def test_doctor_advises_stubs_for_a_library_that_is_imported_and_lacks_them(tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv")
    site = next(tmp_path.glob(".venv/lib/*/site-packages"))
    write(site, {"django/__init__.py": "", "rest_framework/__init__.py": ""})
    write(tmp_path, {"pyproject.toml": "", "models.py": "from django.db import models\n"})

    def advised():
        lines = command("doctor", cwd=tmp_path, env={"LSPAN_DAEMON": "never"}).stdout.splitlines()
        return [line.split()[-2] for line in lines if "advice:" in line]

    assert advised() == ["django-stubs"]
    write(site, {"django-stubs/__init__.pyi": ""})
    assert advised() == []
