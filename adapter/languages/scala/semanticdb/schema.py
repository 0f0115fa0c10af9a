"""The part of SemanticDB's schema that lspan reads. protobuf enters here.

The messages are described at run time, so no generated code ties lspan to one version of the library.
"""

import functools
from typing import Any

Message = Any

# Each field is `name number type`, with * for a list. Messages of one shape share a description.
_MESSAGES = {
    "Documents": "documents 1 *Document",
    "Document": "uri 2 bytes, text 3 bytes, symbols 5 *Info, occurrences 6 *Occurrence, md5 11 string, "
    "synthetics 12 *Synthetic",
    "Range": "start_line 1 int32, start_character 2 int32, end_line 3 int32, end_character 4 int32",
    "Occurrence": "range 1 Range, symbol 2 string, role 3 int32",
    "Info": "symbol 1 string, kind 3 int32, properties 4 int32, display_name 5 string, signature 17 Signature, "
    "access 18 Access, overridden 19 *string",
    "Access": "private 1 Flag, private_this 2 Flag",
    "Scope": "symlinks 1 *string, hardlinks 2 *Info",
    "Signature": "template 1 Template, method 2 Method, bounds 3 Bounds, value 4 Wrapped",
    "Template": "type_parameters 1 Scope, parents 2 *Type, declarations 4 Scope",
    "Method": "type_parameters 1 Scope, parameter_lists 2 *Scope, result 3 Type",
    "Bounds": "type_parameters 1 Scope, lower 2 Type, upper 3 Type",
    "Type": "ref 2 Ref, structural 7 Structural, annotated 8 Wrapped, existential 9 Existential, "
    "universal 10 Universal, by_name 13 Wrapped, repeated 14 Wrapped, intersection 17 Types, union 18 Types, "
    "compound 19 Types, single 20 Ref, this 21 Id, super 22 Ref, constant 23 ConstantType, match 25 Match, "
    "function 26 Lambda",
    "Ref": "prefix 1 Type, symbol 2 string, arguments 3 *Type",
    "Wrapped": "type 1 Type",
    "Types": "types 1 *Type",
    "Structural": "type 4 Type, declarations 5 Scope",
    "Existential": "type 1 Type, declarations 3 Scope",
    "Universal": "type 2 Type, type_parameters 3 Scope",
    "Lambda": "type_parameters 1 Scope, type 2 Type",
    "Match": "scrutinee 1 Type, cases 2 *Case",
    "Case": "key 1 Type, body 2 Type",
    "ConstantType": "constant 1 Constant",
    "Constant": "boolean 2 Flag, byte 3 Number, short 4 Number, char 5 Number, int 6 Number, long 7 Number, "
    "float 8 Float, double 9 Double, string 10 Words",
    "Flag": "value 1 bool",
    "Number": "value 1 int64",
    "Float": "value 1 float",
    "Double": "value 1 double",
    "Words": "value 1 bytes",
    "Synthetic": "range 1 Range, tree 2 Tree",
    "Tree": "apply 1 Apply, function 2 Function, id 3 Id, literal 4 ConstantType, macro 5 Macro, original 6 Original, "
    "select 7 Select, type_apply 8 TypeApply",
    "Apply": "function 1 Tree, arguments 2 *Tree",
    "Function": "body 2 Tree",
    "Id": "symbol 1 string",
    "Macro": "before 1 Tree, type 2 Type",
    "Original": "range 1 Range",
    "Select": "qualifier 1 Tree, id 2 Id",
    "TypeApply": "function 1 Tree, arguments 2 *Type",
}

DEFINITION = 2
METHOD, MACRO, TYPE, PARAMETER, TYPE_PARAMETER, OBJECT, PACKAGE_OBJECT, CLASS, TRAIT = 3, 6, 7, 8, 9, 10, 12, 13, 14
INTERFACE, CONSTRUCTOR = 18, 21
ABSTRACT = 0x4
IMPLICIT, CASE, COVARIANT, CONTRAVARIANT, VAL, VAR, ENUM, GIVEN = (
    0x20,
    0x80,
    0x100,
    0x200,
    0x400,
    0x800,
    0x4000,
    0x10000,
)


@functools.cache
def _documents_class() -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="semanticdb.proto", syntax="proto3")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for field_name, number, kind in map(str.split, fields.split(", ")):
            label = kinds.LABEL_REPEATED if kind.startswith("*") else kinds.LABEL_OPTIONAL
            field, kind = message.field.add(name=field_name, number=int(number), label=label), kind.lstrip("*")
            if kind in _MESSAGES:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = kinds.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Documents"))


def decode(data: bytes) -> list[Message]:
    """No documents for bytes that are no SemanticDB, as a truncated file's are."""
    from google.protobuf.message import DecodeError

    try:
        return list(_documents_class().FromString(data).documents)
    except DecodeError:
        return []


def choice(message: Message) -> tuple[str, Message]:
    """The name and value of the one field that a type, signature, tree or constant has set."""
    return next(((field.name, value) for field, value in message.ListFields()), ("", None))
