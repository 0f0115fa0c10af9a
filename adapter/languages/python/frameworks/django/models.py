"""Models: their fields, their relations in both directions, and the paths of lookups through them."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.classes import Classes
from adapter.languages.python.frameworks.django.names import Names, is_migration
from adapter.languages.python.frameworks.django.rules import MODELS
from adapter.languages.python.frameworks.django.values import (
    ANYTHING,
    FOREIGN,
    NOT_OURS,
    UNKNOWN,
    USER,
    Instance,
    Library,
    Meaning,
    Meanings,
    Model,
    Opaque,
    Rows,
    Values,
    declared,
)
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

_MADE_OF_FIELD = re.compile(r"get_(\w+)_display|get_(?:next|previous)_by_(\w+)|(\w+)_id")
_LABEL = re.compile(r"""^\s+label\s*=\s*["'](\w+)""", re.MULTILINE)
_USER_MODEL = re.compile(r"AUTH_USER_MODEL|get_user_model\(")


class Field(NamedTuple):
    declaration: Declaration
    call: Node
    kind: str  # the name of Django's class that it is or extends; empty for a library's own

    @property
    def reads_its_name(self) -> bool:
        """For a serializer's field, whether it takes the attribute of its own name."""
        return self.kind != "SerializerMethodField" and not nodes.keyword(self.call, "source")


class Relation(NamedTuple):
    """A field as the model that it leads to sees it."""

    model: Declaration  # that has the field
    field: Field
    accessor: str
    lookup: str
    is_named: bool  # by `related_name`, and not after the model


def app_folder(file: str) -> str:
    folder = os.path.dirname(file)
    before, found, _ = f"/{folder}/".rpartition("/models/")
    return before.strip("/") if found else folder


class Models:
    def __init__(self, names: Names, classes: Classes) -> None:
        self._names, self._classes = names, classes
        self._fields: dict[Declaration, Field | None] = {}

    def is_model(self, value: object) -> bool:
        if isinstance(value, Library):
            return value.is_model
        return isinstance(value, Declaration) and self._classes.role(value) == "model"

    @cached_property
    def all(self) -> list[Declaration]:
        files = {file for word in ("Model", "Field(", *MODELS["relations"]) for file in self._names.holding(word)}
        found = list(filter(self.is_model, self._classes.declared_in(sorted(files))))
        return list(dict.fromkeys([*found, *(each for model in found for each in self._classes.descendants(model))]))

    def own_option(self, model: Declaration, name: str) -> Node | None:
        meta = self._names.own_member(model, "Meta")
        option = meta and self._names.own_member(meta, name)
        return self._names.assigned(option) if option else None

    def is_abstract(self, model: Declaration) -> bool:
        return nodes.text_of(self.own_option(model, "abstract")) == "True"

    def label(self, model: Declaration) -> str:
        """Its app's."""
        if given := nodes.string_of(self.own_option(model, "app_label")):
            return given
        folder = app_folder(model.file)
        config = os.path.join(folder, "apps.py")
        if self._names.query.snapshot.in_project(config) and (found := _LABEL.search(self._names.content(config))):
            return found[1]
        return os.path.basename(folder or self._names.query.view.root)

    def named(self, reference: str, near: Declaration | None = None) -> Model | None:
        """The model of "shop.Order", or of "Order" in another model's app."""
        label, _, name = reference.rpartition(".")
        label = label or (self.label(near) if near else "")
        found = [each for each in self.all if each.symbol.name.lower() == name.lower() and self.label(each) == label]
        if reference == "auth.User":
            return USER
        return found[0] if len(found) == 1 else None

    @cached_property
    def user(self) -> Model:
        for file in self._names.holding("AUTH_USER_MODEL"):
            if found := re.search(r"""^AUTH_USER_MODEL\s*=\s*["']([\w.]+)""", self._names.content(file), re.MULTILINE):
                return self.named(found[1]) or Library(found[1])
        return USER

    # Fields

    def field(self, member: Declaration | None) -> Field | None:
        """The field that a member of a model, a form or a serializer is."""
        if not member or member.symbol.kind != "field" or "detached" in member.symbol.flags:
            return None
        if member not in self._fields:
            self._fields[member] = self._field(member)
        return self._fields[member]

    def _field(self, member: Declaration) -> Field | None:
        call = self._names.assigned(member)
        if not call or call.kind() != "call" or is_migration(member.file):
            return None
        made = self._names.resolve(member.file, call.field("function"))
        bases = self._classes.library_bases(made) if isinstance(made, Declaration) else [made]
        for base in bases:
            if isinstance(base, Library) and base.name.endswith(("Field", "ForeignKey", "GenericRelation")):
                return Field(member, call, base.django_name)
        return None

    def fields(self, model: Declaration) -> list[Field]:
        found = []
        for file, symbol in self._classes.own_lineage(model):
            members = (each for each in self._names.outline(file).symbols if each.container == symbol.path)
            found += [field for each in members if (field := self.field(Declaration(file, each)))]
        return found

    def related(self, field: Field, model: Declaration) -> Model | None:
        """The model that a model's field leads to."""
        given = nodes.argument(field.call, 0, "to")
        if field.kind not in MODELS["relations"] or not given:
            return None
        if (reference := nodes.string_of(given)) is not None:
            return model if reference == "self" else self.named(reference, model)
        found = self._names.resolve(field.declaration.file, given)
        if isinstance(found, Declaration) and found.symbol.kind != "class":
            given, found = self._names.assigned(found), None
        if _USER_MODEL.search(nodes.text_of(given)):
            return self.user
        return found if isinstance(found, (Declaration, Library)) else None

    @cached_property
    def _relations(self) -> dict[Model, list[Relation]]:
        relations: dict[Model, list[Relation]] = {}
        for model in self.all:
            for field in self.fields(model):
                owner = self._names.owner(field.declaration)
                has_column = not self.is_abstract(model) and owner and (owner == model or self.is_abstract(owner))
                if has_column and (target := self.related(field, model)):
                    relations.setdefault(target, []).append(self._relation(model, field))
        return relations

    def _relation(self, model: Declaration, field: Field) -> Relation:
        own = model.symbol.name.lower()
        given = nodes.keyword(field.call, "related_name") or self.own_option(model, "default_related_name")
        name = (nodes.string_of(given) or "").replace("%(class)s", own).replace("%(app_label)s", self.label(model))
        accessor = name or (own if field.kind == "OneToOneField" else f"{own}_set")
        lookup = nodes.string_of(nodes.keyword(field.call, "related_query_name")) or name or own
        return Relation(model, field, accessor, lookup, bool(name))

    def _reverse(self, model: Model) -> list[Relation]:
        line = self._classes.lineage(model) if isinstance(model, Declaration) else [model]
        return [relation for each in line for relation in self._relations.get(each, [])]

    def _values(self, field: Field, model: Declaration) -> Values:
        if field.kind not in MODELS["relations"]:
            return FOREIGN if field.kind and field.kind not in MODELS["open_fields"] else UNKNOWN
        related = self.related(field, model)
        if field.kind == "ManyToManyField":
            return frozenset({Rows(related)})
        return frozenset({Instance(related)}) if related else UNKNOWN

    def attribute(self, model: Model, name: str) -> Meaning | None:
        """A field, or a member that Django makes."""
        if isinstance(model, Declaration):
            member = self._classes.member(model, name)
            if field := self.field(member):
                return declared(field.declaration, self._values(field, model))
            if member:
                return None
            if (made := _MADE_OF_FIELD.fullmatch(name)) and made.lastindex:
                field = self.field(self._classes.member(model, made[made.lastindex]))
                if field and (not made[3] or field.kind in MODELS["relations"]):
                    return declared(field.declaration, FOREIGN, made.start(made.lastindex))
        if name in MODELS["managers"]:
            return NOT_OURS._replace(values=frozenset({Rows(model)}))
        for relation in self._reverse(model):
            if relation.accessor == name:
                value = Instance(relation.model) if relation.field.kind == "OneToOneField" else Rows(relation.model)
                return self._back(relation, frozenset({value}), is_named=relation.is_named)
        return None

    def _back(self, relation: Relation, values: Values, *, is_named: bool) -> Meaning:
        if is_named:
            return Meaning(Opaque.FOREIGN, values)
        return Meaning(relation.model, values, 0, relation.model.symbol.name.lower())

    # Lookups

    def _step(self, model: Model, name: str) -> Meaning | None:
        for relation in self._reverse(model):
            if relation.lookup == name:
                is_named = relation.is_named or name != relation.model.symbol.name.lower()
                return self._back(relation, frozenset({Instance(relation.model)}), is_named=is_named)
        # `prefetch_related` takes accessors.
        return None if name.startswith("get_") else self.attribute(model, name)

    def is_lookup(self, model: Model, name: str) -> bool:
        return self._step(model, name) is not None

    def lookup(self, model: Model, steps: list[str]) -> Meaning:
        """What the last of the steps of a path like `customer__name` means."""
        found = self._step(model, steps[0])
        if not found:
            # A library's model, an annotation, a transform; or the field of a subclass, by an abstract model's manager.
            below = self._classes.descendants(model) if isinstance(model, Declaration) else []
            return ANYTHING if any(self._step(each, steps[0]) for each in below) else NOT_OURS
        if len(steps) == 1:
            return found
        (value,) = found.values
        if isinstance(value, (Instance, Rows)):
            following = value.of if isinstance(value, Instance) else value.model
            return self.lookup(following, steps[1:]) if following else ANYTHING
        field = self.field(found.target) if isinstance(found.target, Declaration) else None
        return NOT_OURS if value is Opaque.FOREIGN or (field and field.kind == "JSONField") else ANYTHING

    def lookup_anywhere(self, path: list[str], index: int) -> Meanings:
        """The readings of a step of a path that starts at an unknown model: one for each model that it fits."""
        roots = [each for each in dict.fromkeys([*self.all, *self._relations]) if self._step(each, path[0])]
        meanings = [self.lookup(root, path[: index + 1]) for root in roots]
        if not roots or self._may_be_a_librarys(path[0]):
            meanings.append(ANYTHING if index else NOT_OURS)
        return meanings

    def _may_be_a_librarys(self, name: str) -> bool:
        """Whether a lookup may start with a name that is no field of the project's."""
        if name in MODELS["contrib_fields"] or self._has_foreign_models:
            return True
        if self._names.holding(".through") and any(
            name.removesuffix("_id") == each.symbol.name.lower() for each in self.all
        ):
            return True  # a field of the table that joins two models
        aliases = (nodes.call_of(node.ancestors()[0]) for _, node in self._names.spelt(f"{name}=") if node.parent())
        return any(nodes.called(call) in ("annotate", "alias") for call in aliases)

    @cached_property
    def _has_foreign_models(self) -> bool:
        """Whether the project imports models whose fields the rules do not list."""
        for file in self._names.holding(".models"):
            for source in re.findall(r"^\s*from ([\w.]+)\.models\b", self._names.content(file), re.MULTILINE):
                module = self._names.module(source, file)
                if isinstance(module, Library) and not module.django_name:
                    return True
        return False

    # Managers

    def managers(self, model: Declaration) -> dict[Declaration, list[Declaration]]:
        """The members of a model that are managers, each with the project's classes that it is made of."""
        found = {}
        for file, symbol in self._classes.own_lineage(model):
            for each in self._names.outline(file).symbols:
                member = Declaration(file, each)
                is_plain = each.container == symbol.path and each.kind == "field" and not self.field(member)
                if is_plain and (value := self._names.assigned(member)) and value.kind() == "call":
                    named = [self._names.resolve(file, name) for name in value.find_all(kind="identifier")]
                    own = [
                        one for one in named if isinstance(one, Declaration) and self._classes.role(one) == "manager"
                    ]
                    if own or self._names.django_name(file, value.field("function")).endswith("Manager"):
                        found[member] = own
        return found

    def managed_by(self, manager: Declaration) -> list[Declaration]:
        return [
            model
            for model in self.all
            if any(manager in self._classes.lineage(each) for own in self.managers(model).values() for each in own)
        ]
