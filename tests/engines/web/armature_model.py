"""Writes a small model with all that the mannequin lacks: an armature node, rigid props, and awkward names."""

import json
import math
import struct


def _turn(axis, degrees):
    half = math.radians(degrees) / 2
    return [math.sin(half) if index == axis else 0 for index in range(3)] + [math.cos(half)]


def write(path):
    """Writes a .glb whose armature is in centimetres with Z up, and moves. Its bones stretch far from rest."""
    data, views, accessors = bytearray(), [], []

    def add(kind, rows, code="f"):
        packed = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
        data.extend(packed)
        accessors.append({"bufferView": len(views) - 1, "type": kind, "count": len(rows)})
        accessors[-1] |= {"componentType": 5126 if code == "f" else 5123}
        accessors[-1] |= {"min": list(map(min, zip(*rows))), "max": list(map(max, zip(*rows)))}
        return len(accessors) - 1

    rests = [(0, 0, 100), (0, 10, 150), (40, 10, 150)]
    skin = {
        "POSITION": add("VEC3", [(x + 5, y - 5, z + 10) for x, y, z in rests]),
        "JOINTS_0": add("VEC4", [(joint, 0, 0, 0) for joint in range(3)], "H"),
        "WEIGHTS_0": add("VEC4", [(1, 0, 0, 0)] * 3),
    }
    rigid = {"POSITION": add("VEC3", [(0, 0, 0), (90, 0, 0), (0, 30, 120)])}
    inverse_binds = add("MAT4", [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for x, y, z in rests])
    nodes = [
        {"name": "Armature.001", "rotation": _turn(0, -90), "scale": [0.01] * 3, "children": [1, 6]},
        {"name": "rig:Hips", "translation": [0, 0, 100], "children": [2]},
        {"name": "rig:Upper Body", "translation": [0, 10, 50], "children": [3]},
        {"name": "rig:Hand.L", "translation": [40, 0, 0], "children": [4, 5]},
        {"name": "Sword", "mesh": 1, "translation": [5, 0, 0]},
        {"name": "Flail", "mesh": 1, "translation": [0, -20, 0], "rotation": _turn(2, 180)},
        {"name": "Body", "mesh": 0, "skin": 0},
    ]
    times = add("SCALAR", [(0,), (0.5,), (1,)])

    def clip(name, *tracks):
        """Each track goes from a rest value to another and back."""
        outputs = (add(f"VEC{len(rest)}", [rest, other, rest]) for _, _, rest, other in tracks)
        channels = [{"sampler": i, "target": {"node": each[0], "path": each[1]}} for i, each in enumerate(tracks)]
        return {"name": name, "samplers": [{"input": times, "output": each} for each in outputs], "channels": channels}

    clips = [
        clip("Bow", (2, "rotation", _turn(0, 0), _turn(0, 80)), (5, "rotation", _turn(2, 180), _turn(2, 60))),
        clip("Leap", (0, "translation", [0, 0, 0], [0, 1, 1]), (3, "translation", [40, 0, 0], [200, 0, 0])),
        clip("Swell", (3, "scale", [1, 1, 1], [2, 2, 2])),
    ]
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": attributes}]} for attributes in (skin, rigid)],
        "skins": [{"joints": [1, 2, 3], "inverseBindMatrices": inverse_binds}],
        "animations": clips,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return path
