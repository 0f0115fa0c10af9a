"""The closed sets of words that symbols and uses are described with."""

from enum import IntEnum
from typing import Literal

SymbolKind = Literal[
    # Types
    "class", "interface", "struct", "enum", "record", "annotation", "type", "trait", "object",
    # What can be called
    "function", "method", "constructor", "property",
    # Values
    "field", "variable", "constant", "enum_member",
    "module", "namespace", "heading",
    # What only a server reports
    "file", "package", "string", "number", "boolean", "array", "key", "null", "event", "operator", "type_parameter",
    "symbol",
]  # fmt: skip

SymbolFlag = Literal[
    "local",  # inside a function
    "detached",  # a member that is declared inside a method
    "sealed",  # takes no part in overriding
    "private",  # visible in its own scope alone
    "overloaded",
    "stub",  # declares only a signature of a later function
    "protocol",  # a class has this type by having its members
    "accessor",  # a field that is also a method
    "static",  # a member of an object
    "companion",  # an object with its class's name
    "quoted",  # written in backticks
    "alias",  # another name for its base
    "bare",  # a method that is called without brackets
    "internal",  # another file's symbol of this name is another symbol
    "titled",  # a string names it, as it does a test
    "extension",  # a block that adds to its first base
]

UseKind = Literal["call", "import", "read", "write", "type", "inheritance", "declaration", "doc", "implicit"]
# How a name is written: as a use, in a string, or as the new name that an import gives.
OccurrenceKind = Literal[UseKind, "string", "alias"]

# Why nothing ties a possible use to its symbol.
Why = Literal["untyped", "unresolved", "inactive", "other_language", "template", "config", "string", "generated"]


class Odds(IntEnum):
    """How much speaks for a possible place."""

    FAINT = 0  # only the word
    FITTING = 1  # it is written as a use of such a symbol would be
    SUSPECT = 2  # and what stands around it points to this one, or to no other
    LIKELY = 3  # it imports the name, is a dotted path to it, or spells a name that nothing else declares
