"""Text that a view shows as it is, such as source or a diff."""

import re
from typing import NamedTuple


class Block(NamedTuple):
    text: str
    first_line: int | None = None  # of source; a diff or a log has none

    def numbered(self) -> list[str]:
        """For the command line, in the manner of `cat -n`."""
        lines = self.text.split("\n")
        if self.first_line is None:
            return lines
        return [f"{number}\t{line}" for number, line in enumerate(lines, self.first_line)]

    def fenced(self) -> list[str]:
        """For an agent, which copies from it into an edit. No line of the text can close the fence."""
        fence = "`" * max((len(run) + 1 for run in re.findall("`{3,}", self.text)), default=3)
        if self.first_line is None:
            return [fence, self.text, fence]
        last_line = self.first_line + self.text.count("\n")
        return [f"{fence}lines {self.first_line}-{last_line}", self.text, fence]


Line = str | Block
