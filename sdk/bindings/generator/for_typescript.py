"""Writes the player's constants, struct layouts and functions for TypeScript, as they are in 32-bit WebAssembly."""

from headers import Api, Variable, camel_case

_POINTER_BYTES = 4
# The size of each scalar, which is also its alignment.
_SCALAR_BYTES = {
    "axes": 4,
    "code": 4,
    "double": 8,
    "float": 4,
    "int32_t": 4,
    "size_t": _POINTER_BYTES,
    "uint32_t": 4,
    "uint64_t": 8,
}
# The package uses only these. Every watcher downloads the declarations, so they leave the game server's structs out.
_CONSTANTS = """
    OK CONNECT CLOSE POSES PLAIN RECIPES JSON CUE NATIVE_EVENT POINT BEGIN BOOL ID VECTOR TARGET
""".split()
_STRUCTS = """
    list placement transform command event moment parameter named_number joint socket hitbox skin_binding rig pose bytes
    vertex morph_offset morph_shape mesh_part mesh
    interest playback_options character window scene active_state facts statistics engine_skeleton
    skeleton_binding prediction_options prediction_status player_options
""".split()


def declarations(api: Api) -> str:
    """Returns the source of abi.ts."""
    lines = ["// The C interface in WebAssembly. A struct is the byte offset of each field, and its `sizeof`.", ""]
    lines += (f"export const {name} = {api.constants[name]};" for name in _CONSTANTS)
    for name in _STRUCTS:
        offsets, size, _ = _layout_of(name, api)
        fields = (f"  {field}: {offset}," for field, offset in offsets.items())
        lines += ["", f"export const {camel_case(name)} = {{", *fields, f"  sizeof: {size},", "} as const;"]

    lines += ["", "export interface Functions {"]
    for function in api.functions:
        if function.library == "player":
            parameters = ", ".join(f"{each.name}: {_type_of(each)}" for each in function.parameters)
            lines.append(f"  _{function.name}({parameters}): {_type_of(function.result)};")
    return "\n".join([*lines, "}", ""])


def _layout_of(struct: str, api: Api) -> tuple[dict[str, int], int, int]:
    """Returns the offsets of a struct's fields, its size and its alignment."""
    offsets, end, largest_alignment = {}, 0, 1
    for field in api.structs[struct]:
        if field.pointers:
            size = alignment = _POINTER_BYTES
        elif field.type in api.structs:
            _, size, alignment = _layout_of(field.type, api)
        else:
            size = alignment = _SCALAR_BYTES[field.type]
        offsets[field.name] = end + -end % alignment
        end = offsets[field.name] + size * (field.length or 1)
        largest_alignment = max(largest_alignment, alignment)
    return offsets, end + -end % largest_alignment, largest_alignment


def _type_of(variable: Variable) -> str:
    """Returns the JavaScript type in which WebAssembly passes a parameter or a result."""
    return "number" if variable.pointers else {"uint64_t": "bigint", "void": "void"}.get(variable.type, "number")
