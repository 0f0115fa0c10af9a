"""What the types of arguments, results and items declare, for code that goes by a type at run time."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, NotRequired, Required, get_args, get_origin, get_type_hints, is_typeddict


class Field(NamedTuple):
    type: Any
    required: bool
    marks: tuple[object, ...]  # from `Annotated`


@functools.cache
def fields_of(typed_dict: Any) -> Mapping[str, Field]:
    fields = {}
    for name, hint in get_type_hints(typed_dict, include_extras=True).items():
        marks: list[object] = []
        while get_origin(hint) in (Annotated, NotRequired, Required):
            hint, *own = get_args(hint)
            marks += own
        fields[name] = Field(hint, name in typed_dict.__required_keys__, tuple(marks))
    return fields


def extends(typed_dict: Any, base: Any) -> bool:
    """Whether a type promises every field that `base` does. A TypedDict does not remember its bases."""
    return bool(base.__required_keys__ <= typed_dict.__required_keys__)


def item_type(result_type: type, name: str = "items") -> type | None:
    """The type of the items in a result's field; None for a field that is no list of items."""
    field = fields_of(result_type).get(name)
    if not field or get_origin(field.type) not in (list, Sequence):
        return None
    element: type = get_args(field.type)[0]
    return element if is_typeddict(element) else None


class Signature(NamedTuple):
    arguments: type
    result: type
    alternatives: tuple[type, ...]  # the further members of a union


@functools.cache
def signature_of(operation: Callable[..., object]) -> Signature:
    """An operation's last parameter is its arguments."""
    *_, arguments, result = get_type_hints(operation).values()
    first, *others = get_args(result) or [result]
    return Signature(arguments, first, tuple(others))
