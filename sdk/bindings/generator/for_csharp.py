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
# These structs have hand-written types of the same layout, in Values.cs and Marshalling.cs.
_BY_HAND = {
    "list": "List",
    "moment": "Moment",
    "movement": "Movement",
    "placement": "Placement",
    "transform": "JointTransform",
}

_START = """// The constants, structs and functions of the C headers.
using System;
using System.Runtime.InteropServices;

#pragma warning disable 649  // The libraries fill these fields.

namespace Posecast.Native {
"""


def declarations(api: Api) -> str:
    """Returns the source of Native.cs."""
    lines = [_START]
    for name, fields in api.structs.items():
        if name not in _BY_HAND:
            members = (f"  public {_field_type(each, api)} {camel_case(each.name)};" for each in fields)
            lines += [f"unsafe struct {camel_case(name)} {{", *members, "}", ""]

    lines.append("static unsafe class C {")
    lines += (f"  public const int POSECAST_{name} = {number};" for name, number in api.constants.items())
    for function in api.functions:
        lines += ["", f'  [DllImport("posecast_{function.library}_c")]']
        result = _type_of(function.result, api)
        lines.append(f"  public static extern {result} {function.name}({_parameters(function, api)});")
    return "\n".join([*lines, "}", "", *_shared_calls(api), "}", ""])


def _shared_calls(api: Api) -> list[str]:
    """Returns an abstract class of the calls that both kinds of world have, and its subclass for each kind."""
    by_name = {function.name: function for function in api.functions}
    names = [name.removeprefix("posecast_world_") for name in by_name if name.startswith("posecast_world_")]
    shared = [name for name in names if f"posecast_control_{name}" in by_name and name not in ("open", "close")]

    lines = ["// The calls that a world in this process and one on a server both have. Each throws if it fails."]
    lines.append("abstract unsafe class AuthorityCalls {")
    for name in shared:
        lines.append(
            f"  public abstract void {camel_case(name)}({_parameters(by_name['posecast_world_' + name], api)});"
        )
    lines += ["}", ""]
    for kind, check in (("world", "CheckWorld"), ("control", "CheckClient")):
        lines.append(f"sealed unsafe class {camel_case(kind)}Calls : AuthorityCalls {{")
        for name in shared:
            function = by_name[f"posecast_{kind}_{name}"]
            arguments = ", ".join(_parameter_name(each, api) for each in function.parameters)
            lines.append(f"  public override void {camel_case(name)}({_parameters(function, api)}) {{")
            lines += [f"    Results.{check}(C.{function.name}({arguments}));", "  }"]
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


def _field_type(field: Variable, api: Api) -> str:
    """Returns the C# type of a struct's field."""
    # A struct's size is set from sizeof, which is an int.
    return "int" if (field.name, field.type) == ("size", "uint32_t") else _type_of(field, api)


def _type_of(variable: Variable, api: Api) -> str:
    """Returns the C# type that corresponds to the variable's C type."""
    if variable.length:
        return {("double", 3): "Vector"}[variable.type, variable.length]
    if variable.type in api.handles:
        return "Handle" if variable.pointers == 1 else "IntPtr*"
    if variable.type in ("char", "void"):
        return "IntPtr" + "*" * (variable.pointers - 1) if variable.pointers else "void"
    name = _SCALARS.get(variable.type) or _BY_HAND.get(variable.type) or camel_case(variable.type)
    return name + "*" * variable.pointers
