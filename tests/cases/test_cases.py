"""Every case file of every language."""

import zlib

import pytest

from tests.harness.cases.check import check
from tests.harness.cases.parse import read_all
from tests.harness.cases.stage import Stages, sharing_key


def parameters():
    """Cases that can share a server run one after the other, in one process."""
    groups = {}
    for case in read_all():
        groups.setdefault(sharing_key(case), []).append(case)
    for key, cases in groups.items():
        for case in cases:
            marks = [pytest.mark.xdist_group(f"{zlib.crc32(key.encode()):x}")]
            if case.settings.slow:
                marks.append(pytest.mark.slow)
            yield pytest.param(case, id=case.id, marks=marks)


@pytest.fixture(scope="module")
async def stages(tmp_path_factory, own_folders):
    stages = Stages(lambda: tmp_path_factory.mktemp("stage"))
    yield stages
    await stages.close()


@pytest.mark.parametrize("case", list(parameters()))
async def test_case(case, stages, pytestconfig):
    await check(case, stages, update=pytestconfig.getoption("update_cases"))
