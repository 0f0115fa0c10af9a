"""The score notices a false edge and a missed one, and allows for dispatch no more than its method says."""

from bench.calls.graph import Graph, Name, declarations
from bench.calls.score import Scorer
from tests.harness.commands import commit_all

SOURCE = """\
class Base:
    def run(self): ...
class Sub(Base):
    def run(self): ...
def main(base, other):
    base.run()
    other.run()
    never.run()
"""
BASE, SUB = Name("a.py", 2, "run"), Name("a.py", 4, "run")
RAN, FOREIGN, UNSEEN = (Name("a.py", line, "run") for line in (6, 7, 8))


def place(site):
    return {"file": site.file, "line": site.line, "col": SOURCE.split("\n")[site.line - 1].index("run") + 1}


def scorer_of(root, *, is_trace):
    (root / "a.py").write_text(SOURCE)
    commit_all(root)
    graph = Graph(files={"a.py"}, is_trace=is_trace)
    graph.callees.update({RAN: {SUB}, FOREIGN: {Name("", 0, "run")}})
    graph.bases[SUB].add(BASE)
    return Scorer(root, graph), {each.name: each for each in declarations(root, "python")}


def test_callers_are_judged_where_they_ran(tmp_path):
    scorer, declared = scorer_of(tmp_path, is_trace=True)
    scorer.callers(
        declared[SUB], {"items": [{"calls": [place(FOREIGN), place(UNSEEN)]}], "possible_items": [place(RAN)]}
    )
    tied, wide = scorer.scores["callers", "tied"], scorer.scores["callers", "with possible"]
    assert (tied.false, tied.missed, tied.counts["unjudged"]) == ([(FOREIGN, SUB)], [(RAN, SUB)], 1)
    assert (wide.missed, wide.counts["exact"]) == ([], 1)


def test_a_base_stands_for_a_callee_only_in_a_trace(tmp_path):
    answer = {"items": [{**place(BASE), "name": "run", "calls": [place(RAN)]}]}
    for is_trace, wrong in ((True, ([], [])), (False, ([(RAN, BASE)], [(RAN, SUB)]))):
        (root := tmp_path / str(is_trace)).mkdir()
        scorer, declared = scorer_of(root, is_trace=is_trace)
        scorer.callees(declared[Name("a.py", 5, "main")], answer)
        score = scorer.scores["callees", "tied"]
        assert (score.false, score.missed) == wrong
