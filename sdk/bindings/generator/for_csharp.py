"""Writes the C headers' declarations for C#'s P/Invoke."""

from headers import Api, Function, Variable, camel_case

_SCALARS = {
    "axes": "Axes",
    "code": "Code",
    "double": "double",
    "float": "float",
    "int32_t": "int",
    "size_t": "IntPtr",
    "uint32_t": "uint",
    "uint64_t": "ulong",
}
# These structs have hand-written types of the same layout.
_BY_HAND = {
    "list": "List",
    "moment": "Moment",
    "movement": "Movement",
    "placement": "Placement",
    "tier": "Tier",
    "transform": "JointTransform",
    "vertex": "MeshVertex",
    "morph_offset": "MorphOffset",
}
_LIBRARIES = {"client": "posecast_client_c", "player": "posecast_player", "world": "posecast_world_c"}

_START = """// The constants, structs and functions of the C headers.
#pragma warning disable 649  // The libraries fill these fields.

namespace Posecast.Native {
using System;
using System.Runtime.InteropServices;
"""


def declarations(api: Api) -> str:
    """Returns the source of Native.cs."""
    lines = [_START]
    for name, fields in api.structs.items():
        if name not in _BY_HAND:
            members = (f"  public {_field(each, api)};" for each in fields)
            lines += [f"unsafe struct {camel_case(name)} {{", *members, "}", ""]

    lines.append("static unsafe class C {")
    lines += (f"  public const int POSECAST_{name} = {number};" for name, number in api.constants.items())
    for function in api.functions:
        lines += ["", f'  [DllImport("{_LIBRARIES[function.library]}")]']
        result = _type_of(function.result, api)
        lines.append(f"  public static extern {result} {function.name}({_parameters(function, api)});")
    lines += [
        "}",
        "",
        "// The calls that a world in this process and one on a server both have. Each throws if it fails.",
    ]
    lines += _shared_calls(api, "AuthorityCalls", "world", "control")
    lines.append("// The calls that a player and a gRPC stream both have. Each throws if it fails.")
    lines += _shared_calls(api, "ViewCalls", "player", "stream")
    return "\n".join([*lines, "}", ""])


def _shared_calls(api: Api, base: str, first: str, second: str) -> list[str]:
    """Returns the abstract class `base` of the calls that two kinds of handle share, and its subclass for each kind."""
    by_name = {function.name.removeprefix("posecast_"): function for function in api.functions}
    names = [name.removeprefix(f"{first}_") for name in by_name if name.startswith(f"{first}_")]
    shared = [name for name in names if f"{second}_{name}" in by_name and name not in ("open", "close")]

    lines = [f"abstract unsafe class {base} {{"]
    for name in shared:
        lines.append(f"  public abstract void {camel_case(name)}({_parameters(by_name[f'{first}_{name}'], api)});")
    lines += ["}", ""]
    for kind in (first, second):
        lines.append(f"sealed unsafe class {camel_case(kind)}Calls : {base} {{")
        for name in shared:
            function = by_name[f"{kind}_{name}"]
            arguments = ", ".join(_parameter_name(each, api) for each in function.parameters)
            lines.append(f"  public override void {camel_case(name)}({_parameters(function, api)}) {{")
            lines += [f"    Results.Check{camel_case(function.library)}(C.{function.name}({arguments}));", "  }"]
        lines += ["}", ""]
    return lines


def _parameters(function: Function, api: Api) -> str:
    """Returns the function's C# parameter list, without the parentheses."""
    # A handle is closed by the finalizer of its SafeHandle, which by then can pass only the raw pointer.
    if function.name.endswith("_close"):
        return "IntPtr handle"
    return ", ".join(f"{_type_of(each, api)} {_parameter_name(each, api)}" for each in function.parameters)


def _parameter_name(parameter: Variable, api: Api) -> str:
    return "handle" if parameter.type in api.handles else parameter.name


def _field(field: Variable, api: Api) -> str:
    """Returns the C# declaration of a struct's field."""
    name = camel_case(field.name)
    # A struct's size is set from sizeof, which is an int.
    if (field.name, field.type) == ("size", "uint32_t"):
        return f"int {name}"
    if (field.type, field.length) == ("double", 3):
        return f"Vector {name}"
    if field.length:
        return f"fixed {_SCALARS[field.type]} {name}[{field.length}]"
    return f"{_type_of(field, api)} {name}"


def _type_of(variable: Variable, api: Api) -> str:
    """Returns the C# type that corresponds to the variable's C type."""
    if variable.type in api.handles:
        return "Handle" if variable.pointers == 1 else "IntPtr*"
    if variable.type in ("char", "void"):
        return "IntPtr" + "*" * (variable.pointers - 1) if variable.pointers else "void"
    name = _SCALARS.get(variable.type) or _BY_HAND.get(variable.type) or camel_case(variable.type)
    return name + "*" * variable.pointers
