"""Why a declaration's name matters to something that is no Rust code."""

import re

from adapter.languages.rust.modules import attributes_of
from adapter.model.symbols import Symbol
from adapter.syntax import parser
from adapter.syntax.parser import Node

_SERIALIZED = re.compile(r"derive\([^)]*\b(?:Serialize|Deserialize|FromRow|EnumString)\b")
_PARSED = re.compile(r"derive\([^)]*\b(?:Parser|Args|Subcommand|ValueEnum|StructOpt)\b")
_EXPORTED = re.compile(r"\b(?:no_mangle|wasm_bindgen|pyfunction|pyclass|pymodule|pymethods|napi)\b")


def _attributes(node: Node) -> str:
    return " ".join(each.text() for each in attributes_of(node))


def known_outside(root: Node, symbol: Symbol) -> str | None:
    *around, item, _ = parser.holding(root, symbol.at)
    own, holders = _attributes(item), " ".join(map(_attributes, around))
    if _EXPORTED.search(own) or (symbol.kind == "method" and _EXPORTED.search(holders)):
        return None if re.search(r"\b(?:js_|export_)?name\s*=", own) else "an attribute exports it under that name"
    if any(node.kind() == "foreign_mod_item" for node in around) and "link_name" not in own:
        return "the linker finds it by that name, unless #[link_name] gives one"
    if symbol.kind not in ("field", "enum_member"):
        return None
    is_unnamed = re.search(r"\brename\b|\bskip\b|\bflatten\b", own) or re.search(r"\btransparent\b", holders)
    if _SERIALIZED.search(holders) and not is_unnamed and not (symbol.kind == "enum_member" and "untagged" in holders):
        return "a derive macro uses it in data, unless a `rename` attribute gives the old name"
    is_flag = re.search(r"\b(?:long|short|env)\s*[,)]", own) or (symbol.kind == "enum_member" and "name" not in own)
    is_named = re.search(
        rf'(?<!rename = )"{re.escape(symbol.name)}"', holders + around[-1].text()
    )  # by another's setting
    if _PARSED.search(holders) and (is_flag or (symbol.kind == "field" and is_named)):
        return "a derive macro uses it for the command line"
    return None
