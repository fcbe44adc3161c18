"""Reads the C headers into the plain description that each language's writer works from."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pycparser  # type: ignore[import]
from pycparser import c_ast

_PREFIX = "posecast_"
# pycparser reads no #include, so it is told the standard names that the headers use.
_STANDARD_TYPES = "typedef int size_t, int32_t, uint32_t, uint64_t;"


@dataclass(frozen=True)
class Variable:
    """A struct's field, a function's parameter, or a function's result."""

    name: str
    type: str  # The type without its prefix, const, pointers or array, such as "placement" or "double".
    pointers: int = 0
    length: int = 0  # The number of elements if this is an array, and otherwise 0.


@dataclass(frozen=True)
class Function:
    """A function that a C header declares."""

    name: str
    library: str  # The library that has the function: "client", "player" or "world".
    result: Variable
    parameters: list[Variable]


@dataclass
class Api:
    """All that the headers declare, in their order. The names of constants and types have lost their prefix."""

    constants: dict[str, int] = field(default_factory=dict)
    structs: dict[str, list[Variable]] = field(default_factory=dict)
    handles: list[str] = field(default_factory=list)  # The names of the opaque structs.
    functions: list[Function] = field(default_factory=list)


def camel_case(name: str) -> str:
    return name.title().replace("_", "")


def read_api(folder: Path) -> Api:
    """Parses the C headers from `folder`."""
    source = _STANDARD_TYPES
    for name in ("common", "scene", "client", "player", "world"):
        text = re.sub(r"#ifdef __cplusplus.*?#endif", "", (folder / f"{name}.h").read_text(), flags=re.DOTALL)
        source += f'\n#line 1 "{name}"\n' + re.sub(r"//.*|^#.*", "", text, flags=re.MULTILINE)

    api = Api()
    for declaration in pycparser.CParser().parse(source).ext:
        node = declaration.type
        if isinstance(node, c_ast.Enum):
            _add_constants(node, api)
        elif isinstance(node, c_ast.FuncDecl):
            parameters = [_variable(each.name, each.type) for each in node.args.params if each.name]
            api.functions.append(Function(declaration.name, node.coord.file, _variable("", node.type), parameters))
        elif isinstance(node.type, c_ast.Struct) and node.type.decls is None:
            api.handles.append(declaration.name.removeprefix(_PREFIX))
        elif isinstance(node.type, c_ast.Struct):
            fields = [_variable(each.name, each.type) for each in node.type.decls]
            api.structs[declaration.name.removeprefix(_PREFIX)] = fields
    return api


def _add_constants(enum: Any, api: Api) -> None:
    """Adds the enumerators of a parsed C enum to `api.constants`."""
    number = -1
    for each in enum.values.enumerators:
        number = int(each.value.value) if each.value else number + 1
        api.constants[each.name.removeprefix(_PREFIX.upper())] = number


def _variable(name: str, node: Any) -> Variable:
    """Returns the Variable called `name` whose type is the pycparser node `node`."""
    pointers = length = 0
    while not isinstance(node, c_ast.IdentifierType):
        pointers += isinstance(node, c_ast.PtrDecl)
        length = int(node.dim.value) if isinstance(node, c_ast.ArrayDecl) else length
        node = node.type
    return Variable(name, node.names[0].removeprefix(_PREFIX), pointers, length)
