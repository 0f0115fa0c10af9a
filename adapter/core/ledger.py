"""The ledger as data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from adapter.core.spelling import Spelling
from adapter.core.uses import Key, Use, Uses
from adapter.model.kinds import OccurrenceKind, Odds, Why
from lsp_clients.base.turns import checkpoint
from lsp_clients.config.rows import ServerSpec

Verdict = Literal["use", "other", "mention", "possible"]


class Finding(NamedTuple):
    """What is known of one spelling."""

    verdict: Verdict
    kind: OccurrenceKind | Literal[""] = ""  # of use
    why: Why | None = None  # nothing ties a possible one to a declaration
    odds: Odds = Odds.FAINT


OTHER = Finding("other")
MENTION = Finding("mention", "doc")


class Entry(NamedTuple):
    file: str
    at: int  # an offset in the file's text; where the file's own name spells the word, below zero and from its end
    spelling: Spelling
    finding: Finding

    @property
    def key(self) -> Key:
        checkpoint()  # every pass over a ledger comes by here
        return self.file, self.at

    @property
    def in_file_name(self) -> bool:
        return self.at < 0


@dataclass
class Ledger:
    spec: ServerSpec  # of the symbol's language
    uses: Uses  # as the server or the index gave them, also those that spell no name or an alias
    entries: dict[Key, Entry]
    is_local: bool  # no other file can name it
    ruled: dict[Key, Entry] = field(default_factory=dict)  # the entries that a framework's rules gave
    whole_family: bool = False  # it is for a rename, and covers all that must keep the same name

    def overrule(self, entries: Iterable[Entry]) -> None:
        """Enters what a framework knows. Its uses stay out of `uses`, whose readers expect a server's sources."""
        for entry in list(entries):
            self.entries[entry.key] = self.ruled[entry.key] = entry
            if entry.finding.verdict != "use":
                self.uses.found.pop(entry.key, None)

    @property
    def framework_uses(self) -> dict[Key, Use]:
        """These may stand in a string, in a file that no server reads, or in a file's name."""
        ruled = self.ruled.items()
        return {key: Use(*key, entry.finding.kind) for key, entry in ruled if entry.finding.verdict == "use"}

    @property
    def all_uses(self) -> dict[Key, Use]:
        return self.uses.found | self.framework_uses

    def of(self, verdict: Verdict) -> list[Entry]:
        return sorted(
            (each for each in self.entries.values() if each.finding.verdict == verdict), key=lambda each: each.key
        )

    def possible(self, least: Odds = Odds.FAINT) -> list[Entry]:
        """The possible places with at least these odds, the likeliest first."""
        found = (each for each in self.of("possible") if each.finding.odds >= least)
        return sorted(found, key=lambda each: -each.finding.odds)
