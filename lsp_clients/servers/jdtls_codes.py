"""The names of Eclipse's problem numbers, from the constants of the compiler that reports them."""

import contextlib
import glob
import io
import os
import struct
import zipfile
from typing import Any

_CLASS = "org/eclipse/jdt/core/compiler/IProblem.class"
_JARS = ("plugins", "libexec/plugins", "libexec/jdtls/plugins", "share/java/jdtls/plugins")
# Constants that are parts of numbers, and name no problem.
_MASKS = frozenset({
    "TypeRelated", "FieldRelated", "MethodRelated", "ConstructorRelated", "ImportRelated", "Internal", "Syntax",
    "Javadoc", "ModuleRelated", "Compliance", "PreviewRelated", "IgnoreCategoriesMask",
})  # fmt: skip
_TEXT, _INTEGER, _WIDE = 1, 3, (5, 6)
_CONSTANT_SIZES = {4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}


def problem_names(program: str) -> dict[str, str]:
    """From jdtls's launcher, or the folder of its package. Empty if the compiler's jar is not where packages put it."""
    home = program if os.path.isdir(program) else os.path.dirname(os.path.dirname(os.path.realpath(program)))
    for folder in _JARS:
        for jar in glob.glob(f"{glob.escape(home)}/{folder}/org.eclipse.jdt.core[._]*.jar"):
            with contextlib.suppress(OSError, KeyError, zipfile.BadZipFile, struct.error), zipfile.ZipFile(jar) as read:
                constants = _integer_constants(read.read(_CLASS))
                return {str(value): name for name, value in reversed(constants.items()) if name not in _MASKS}
    return {}


def _integer_constants(data: bytes) -> dict[str, int]:
    """The fields of a class file that have a constant value and are not deprecated."""
    stream = io.BytesIO(data)

    def take(layout: str) -> tuple[Any, ...]:
        return struct.unpack(f">{layout}", stream.read(struct.calcsize(f">{layout}")))

    (count,) = take("8xH")
    pool: list[Any] = [None]
    while len(pool) < count:
        (tag,) = take("B")
        if tag == _TEXT:
            pool.append(stream.read(*take("H")).decode(errors="replace"))
        elif tag == _INTEGER:
            pool += take("i")
        else:
            stream.read(_CONSTANT_SIZES[tag])
            pool += [None, None] if tag in _WIDE else [None]
    (interfaces,) = take("6xH")
    stream.read(2 * interfaces)
    constants = {}
    for _ in range(*take("H")):
        name, attribute_count = take("2xH2xH")
        attributes = {}
        for _ in range(attribute_count):
            key, size = take("HI")
            attributes[pool[key]] = stream.read(size)
        if "ConstantValue" in attributes and "Deprecated" not in attributes:
            constants[pool[name]] = pool[int.from_bytes(attributes["ConstantValue"], "big")]
    return constants
