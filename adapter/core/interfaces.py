"""What other files can know of a source, as digests that can be stored and compared."""

from collections.abc import Iterable
from typing import NamedTuple

from adapter.syntax.dependencies import Hidden, Reading
from lsp_clients.base.basis import Aspect
from lsp_clients.base.files import digest


class Interface(NamedTuple):
    """What other files can know of a source. It follows from the file's name and content, and is stored as JSON."""

    digest: str  # of the text without its hidden stretches
    documentation: str = ""  # a digest of what hovers show besides
    facts: str = ""  # a digest of what diagnostics rest on besides
    local_types: str = ""  # a digest of the hidden bodies in which a search for subtypes may find something
    names: str | None = None  # one on each line; none where the text was not read

    @property
    def listed_names(self) -> frozenset[str] | None:
        return None if self.names is None else frozenset(filter(None, self.names.split("\n")))

    def differs(self, other: "Interface", aspect: Aspect) -> bool:
        return (
            (self.digest, self.names) != (other.digest, other.names)
            or (aspect in ("hovers", "anything") and self.documentation != other.documentation)
            or (aspect in ("diagnostics", "anything") and self.facts != other.facts)
        )


class Summary(NamedTuple):
    interface: Interface
    hidden: list[Hidden]


def summary_of(content: str, reading: Reading) -> Summary:
    hidden = _outermost(reading.hidden)
    typed = (content[stretch.start : stretch.end] for stretch in hidden if stretch.declares_types)
    interface = Interface(
        _digest(outside_bodies(content, hidden, with_docs=False)),
        _digest(outside_bodies(content, hidden, with_docs=True)),
        _digest(reading.facts),
        _digest("".join(typed)),
        "\n".join(sorted(set(reading.names))),
    )
    return Summary(interface, hidden)


def outside_bodies(content: str, hidden: list[Hidden], *, with_docs: bool) -> str:
    if with_docs:
        hidden = [stretch for stretch in hidden if stretch.kind in ("remark", "body")]
    return "".join(_without(content, hidden))


def _outermost(stretches: Iterable[Hidden]) -> list[Hidden]:
    kept: list[Hidden] = []
    for stretch in sorted(stretches, key=lambda stretch: (stretch.start, -stretch.end)):
        if not kept or stretch.start >= kept[-1].end:
            kept.append(stretch)
    return kept


def _without(content: str, hidden: list[Hidden]) -> Iterable[str]:
    """A mark stands where it counts that something was there."""
    at = 0
    for start, end, kind, _ in hidden:
        yield content[at:start]
        if kind in ("body", "docstring"):
            yield f"\0{kind}\0"
        at = end
    yield content[at:]


def _digest(text: str) -> str:
    return digest(text.encode(errors="surrogatepass"))
