"""The tokens of find_symbol and outline against grep's: `python -m bench.answer_sizes CHECKOUT ...`.

grep looks for the same declarations' lines by a pattern for each language. Only whole answers are compared.
"""

import asyncio
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from adapter.model.answers import Answer
from tests.harness.inprocess import InProcess
from tests.harness.node_tools import tokens
from toon.views import AGENT, render

SAMPLE = 40
# What stands before a declared name, for grep -E.
_DECLARES = {
    ".py": r"^\s*((async )?def|class) ",
    ".go": r"^(func( \([^)]*\))?|type) ",
    ".java": r"^\s*((public|protected|private|static|final|abstract|default) [^=(]*|class |interface |enum )",
    ".ts": r"^\s*(export )?(default )?(async )?(function|class|interface|type|const) ",
}


def _grep(root: Path, *words: str) -> str:
    return subprocess.run(["git", "grep", "-nE", *words], cwd=root, capture_output=True, text=True, check=False).stdout


async def _report(case: str, answers: list[tuple[Answer, str]]) -> None:
    whole = [(answer, found) for answer, found in answers if found and answer.get("items") and "next" not in answer]
    grep = await tokens("\n".join(found for _, found in whole))
    figures = []
    for form, full_form in (("text", "text"), (AGENT, "toon")):
        brief = await tokens("\n".join(render(answer, form) for answer, _ in whole))
        full = await tokens("\n".join(render(Answer(answer, answer.result_type), full_form) for answer, _ in whole))
        figures.append(f"{form} {brief:,} ({brief / full:.2f} of the full view, {brief / grep:.2f} of grep)")
    print(f"{case}, {len(whole)} answers: grep {grep:,}; {'; '.join(figures)}", flush=True)


async def measure(root: Path) -> None:
    lspan, chance = InProcess(root), random.Random(1)
    tracked = subprocess.check_output(["git", "ls-files"], cwd=root, text=True).splitlines()
    ending = Counter(Path(file).suffix for file in tracked if Path(file).suffix in _DECLARES).most_common(1)[0][0]
    sources, declares = [file for file in tracked if file.endswith(ending)], _DECLARES[ending]
    files = chance.sample(sources, min(SAMPLE, len(sources)))
    outlines = [(await lspan.call("outline", path=file), _grep(root, "-h", declares, "--", file)) for file in files]
    await _report(f"{root.name} outline", outlines)
    names = {item["name"] for answer, _ in outlines for item in answer.get("items", ())}
    words = sorted({word.lower() for name in names for word in re.findall("[A-Za-z][a-z]{4,}", name)})
    searches = []
    for word in chance.sample(words, min(SAMPLE, len(words))):
        answer = await lspan.call("find_symbol", query=word, paths=[f"**/*{ending}"])
        searches.append((answer, _grep(root, "-i", rf"{declares}\w*{word}", "--", f"*{ending}")))
    await _report(f"{root.name} find_symbol", searches)
    await lspan.engine.close()


if __name__ == "__main__":
    for checkout in sys.argv[1:] or sys.exit(__doc__):
        asyncio.run(measure(Path(checkout).resolve()))
