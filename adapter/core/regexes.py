"""Users' text patterns. The regex package enters here, for its time-out."""

import math
from typing import TYPE_CHECKING

from lsp_clients.base.errors import Failure

if TYPE_CHECKING:
    import regex


SECONDS_PER_FILE = 2.0


def compiled(source: str, *, case_sensitive: bool) -> "regex.Pattern[str]":
    import regex

    # The compiler unrolls counted repeats, and no time-out covers it.
    if math.prod(int(count) or 1 for count in regex.findall(r"(?<!\\)\{(\d{1,12})", source)) > 100_000:
        raise Failure("bad_argument", "The regex repeats too much. Use smaller counts in {...}.")
    try:
        return regex.compile(source, regex.MULTILINE | (0 if case_sensitive else regex.IGNORECASE))
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        raise Failure("bad_argument", f"The regex is not valid: {error}. Correct it, or pass regex=false.") from None
