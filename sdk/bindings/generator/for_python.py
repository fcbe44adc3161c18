"""Writes the C headers' declarations for Python's ctypes."""

from headers import Api, Variable, camel_case

_SCALARS = {
    "axes": "c_int32",
    "code": "c_int32",
    "double": "c_double",
    "float": "c_float",
    "int32_t": "c_int32",
    "size_t": "c_size_t",
    "uint32_t": "c_uint32",
    "uint64_t": "c_uint64",
}

_START = '''"""The constants, structs and functions of the C headers."""

import ctypes
from typing import Any


class Sized(ctypes.Structure):
    """A struct that is passed in, and so starts with its size."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **fields)
'''


def declarations(api: Api) -> str:
    """Returns the source of _declarations.py, before formatting."""
    lines = [_START, *(f"{name} = {number}" for name, number in api.constants.items())]
    for name, fields in api.structs.items():
        base = "Sized" if fields[0].name == "size" else "ctypes.Structure"
        pairs = ", ".join(f'("{each.name}", {_type_of(each, api)})' for each in fields)
        lines.append(f"class {camel_case(name)}({base}):\n    _fields_ = [{pairs}]")

    lines.append("# The types of each function's result and parameters, by library and then by name.")
    lines.append("FUNCTIONS: dict[str, dict[str, tuple[Any, list[Any]]]] = {")
    for library in ("client", "player", "world"):
        lines.append(f'"{library}": {{')
        for function in api.functions:
            parameters = ", ".join(_type_of(each, api) for each in function.parameters)
            if function.library == library:
                lines.append(f'"{function.name}": ({_type_of(function.result, api)}, [{parameters}]),')
        lines.append("},")
    return "\n".join([*lines, "}"])


def _type_of(variable: Variable, api: Api) -> str:
    """Returns the ctypes expression for the variable's C type."""
    pointers = variable.pointers
    if variable.type in api.structs:
        text = camel_case(variable.type)
    elif variable.type in _SCALARS:
        text = f"ctypes.{_SCALARS[variable.type]}"
    elif pointers == 0:
        return "None"  # Only the result of a void function has none of these types and is no pointer.
    else:
        text = "ctypes.c_char_p" if variable.type == "char" else "ctypes.c_void_p"
        pointers -= 1
    text = "ctypes.POINTER(" * pointers + text + ")" * pointers
    return f"{text} * {variable.length}" if variable.length else text
