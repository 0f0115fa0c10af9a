"""Types as terms, and whether one can stand for another. It follows aliases, parents and declared variance."""

import re
from functools import cache
from typing import NamedTuple

from adapter.core.similar import nearest_words
from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.document import Document
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.languages.scala.semanticdb.schema import Message
from lsp_clients.base.errors import Failure

_TOKEN = re.compile(r"=>|[][(),]|(?:`[^`]+`|[^][(),\s=`])+|\S")
_DEPTH = 40


class Term(NamedTuple):
    """The head is a project's symbol or a library type's plain name, which its aliases share."""

    head: str
    arguments: tuple["Term", ...] = ()
    variable: bool = False

    def __str__(self) -> str:
        inside = [str(each) for each in self.arguments]
        if self.head == "Function1" and inside:
            return " => ".join(inside)
        name = names.name(self.head) or self.head
        return f"{name}[{', '.join(inside)}]" if inside else name

    def given(self, bound: "Bindings") -> "Term":
        arguments = tuple(each.given(bound) for each in self.arguments)
        if self.variable and self.head in bound:
            return bound[self.head]._replace(arguments=bound[self.head].arguments + arguments)
        return self._replace(arguments=arguments)

    def only_over(self, own: set[str]) -> "Term":
        """The term with no other variables. A class's type parameter is one unknown type to the givens inside it."""
        arguments = tuple(each.only_over(own) for each in self.arguments)
        return Term(self.head, arguments, self.variable and self.head in own)

    def opened(self) -> "Term":
        """The term with its variables as wildcards, which no other term's bindings can capture."""
        return ANY if self.variable else self._replace(arguments=tuple(each.opened() for each in self.arguments))


Bindings = dict[str, Term]
ANY = Term("?")


class Types:
    def __init__(self, compiled: Compiled) -> None:
        self._compiled = compiled
        self.parents = cache(self._parents)

    def term(self, message: Message, home: Document, depth: int = _DEPTH) -> Term:
        kind, inner = schema.choice(message)
        if kind in ("annotated", "structural", "existential", "by_name", "repeated"):
            return self.term(inner.type, home, depth)
        if kind in ("universal", "function"):  # Either stands for [A] =>> Either[E, A]
            return self.term(inner.type, home, depth)._replace(arguments=())
        if kind in ("intersection", "compound"):
            return Term("&", tuple(self.term(each, home, depth) for each in inner.types))
        if kind not in ("ref", "single") or not depth:
            return ANY
        symbol, info = home.own(inner.symbol), self._compiled.info(home.own(inner.symbol))
        arguments = tuple(self.term(each, home, depth) for each in inner.arguments)
        if info is None:
            return Term(names.name(symbol), arguments) if names.parts(symbol) else ANY
        return self._dealiased(Term(symbol, arguments, info.kind == schema.TYPE_PARAMETER), depth)

    def _dealiased(self, term: Term, depth: int = _DEPTH) -> Term:
        info = self._compiled.info(term.head)
        if info is None or info.kind != schema.TYPE or info.signature.bounds.lower != info.signature.bounds.upper:
            return term
        meant = self.term(info.signature.bounds.upper, self._compiled.homes[term.head][0], depth - 1)
        return meant.given(self._bindings(term, info.signature.bounds)) if term.arguments else meant.opened()

    def _bindings(self, term: Term, signature: Message) -> Bindings:
        home = self._compiled.homes[term.head][0]
        return dict(zip(map(home.own, signature.type_parameters.symlinks), term.arguments, strict=False))

    def _parents(self, term: Term) -> list[Term]:
        info = self._compiled.info(term.head)
        if info is None:
            converts = term.head == "Conversion"
            if term.head == "&":
                return list(term.arguments)
            return [term._replace(head="Function1")] if converts else []
        template, home = info.signature.template, self._compiled.homes[term.head][0]
        return [self.term(each, home).given(self._bindings(term, template)) for each in template.parents]

    def conforms(self, offered: Term, wanted: Term, bound: Bindings, depth: int = _DEPTH) -> bool:
        """Binds the variables of either term as it goes."""
        if self._unify(offered, wanted, bound, depth):
            return True
        return depth > 0 and any(self.conforms(each, wanted, bound, depth - 1) for each in self.parents(offered))

    def _unify(self, one: Term, other: Term, bound: Bindings, depth: int, *, exact: bool = False) -> bool:
        one, other = one.given(bound), other.given(bound)
        if ANY in (one, other):
            return True
        for variable, value in ((one, other), (other, one)):
            if variable.variable:  # F[A] takes the last arguments of its value
                kept = len(value.arguments) - len(variable.arguments)
                if kept < 0:
                    return False
                bound[variable.head] = value._replace(arguments=value.arguments[:kept])
                pairs = zip(variable.arguments, value.arguments[kept:], strict=True)
                return all(self._unify(a, b, bound, depth, exact=True) for a, b in pairs)
        if one.head != other.head:
            return False
        info = self._compiled.info(one.head)
        parameters = list(info.signature.template.type_parameters.symlinks) if info and not exact else []
        for index, (a, b) in enumerate(zip(one.arguments, other.arguments, strict=False)):
            parameter = parameters[index] if index < len(parameters) else ""
            if self._compiled.has(parameter, schema.COVARIANT | schema.CONTRAVARIANT):
                lower, upper = (a, b) if self._compiled.has(parameter, schema.COVARIANT) else (b, a)
                fits = self.conforms(lower, upper, bound, depth - 1)
            else:
                fits = self._unify(a, b, bound, depth, exact=True)
            if not fits:
                return False
        return True

    def parse(self, text: str) -> Term:
        """`Show[List[Money]]`, `Int => Money` or a SemanticDB symbol. `_`, `?` or a lone capital is any type."""
        tokens = _TOKEN.findall(text)[::-1]
        try:
            term = self._read(tokens) if len(tokens) < 200 else None
        except IndexError:
            term = None
        if term is None or tokens:
            raise Failure(
                "bad_argument", f"{text!r} is not a type. Write one such as Show, Show[Money] or Int => Money."
            )
        return term

    def _read(self, tokens: list[str]) -> Term:
        word = tokens.pop()
        if word == "(":
            parts = self._read_list(tokens, ")")
            term = parts[0] if len(parts) == 1 else Term(f"Tuple{len(parts)}", parts)
        elif re.match(r"[\w$`?]", word):
            applied = tokens[-1:] == ["["] and tokens.pop()
            parts = (term := self._named(word, self._read_list(tokens, "]") if applied else ()),)
        else:
            raise IndexError
        if tokens[-1:] == ["=>"] and tokens.pop():
            return Term(f"Function{len(parts)}", (*parts, self._read(tokens)))
        return term

    def _read_list(self, tokens: list[str], closing: str) -> tuple[Term, ...]:
        parts = [self._read(tokens)]
        while (mark := tokens.pop()) == ",":
            parts.append(self._read(tokens))
        if mark != closing:
            raise IndexError
        return tuple(parts)

    def _named(self, word: str, arguments: tuple[Term, ...]) -> Term:
        compiled, dotted = self._compiled, names.dotted(word) if names.is_global(word) else word.replace("`", "")
        last = dotted.rpartition(".")[2]
        types = [each for each in compiled.named(last) if names.mark(each) == "#"]
        own = [each for each in types if f".{names.dotted(each)}".endswith(f".{dotted}")]
        if len(own := [each for each in own if names.dotted(each) == dotted] or own) > 1:
            raise Failure("ambiguous", f"{word} names {len(own)} types. Use one of the candidates.", own[:20])
        if own:
            return self._dealiased(Term(own[0], arguments))
        if re.fullmatch(r"[_?A-Z]", word):
            return ANY
        if compiled.unfresh or any(each.mentions(f"{last}#") for each in compiled.documents.values()):
            return Term(last, arguments)
        known = sorted({names.name(each) for each in compiled.homes if each.endswith("#")})
        message = f"No compiled source declares or uses a type {word}. Check its name with find_symbol."
        raise Failure("not_found", message, nearest_words(last, known))
