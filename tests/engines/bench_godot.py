"""Compares what 200 characters cost Godot under Posecast and under its own AnimationTree. It fails above a third.

Godot updates skeletons and skins whoever has posed them, so that time is neither side's. It is printed as well.

bench_godot.py [MODEL CLIP CLIP UPPER_CLIP UPPER_JOINT]
"""

import json
import pathlib
import shutil
import statistics
import sys
import tempfile

import posecast
from godot_projects import SCRIPTS, make_project, result_of, start_script
from programs import BUILD, Server

CHARACTERS = 200
MANNEQUIN = (BUILD / "share/posecast/demo/mannequin.glb", "Walk", "Run", "Reload", "spine")


def write_assets(folder, model, first, second, upper, joint):
    """Writes the graph `crowd`, which has the blend that benchmark.gd gives its AnimationTree."""
    shutil.copy(model, folder)
    clips = {clip: {"root_track": [{"time": 0.5, "position": [0, 0, 1], "turn": 10}]} for clip in (first, second)}
    rig = {"model": model.name, "masks": {"upper": {joint: 1}}, "clips": clips}
    (folder / "crowd.rig.json").write_text(json.dumps(rig))
    gait = {"blend_1d": {"by": "gait", "points": [{"at": 0, "pose": first}, {"at": 1, "pose": second}]}}
    pose = {"layers": {"base": gait, "layers": [{"mask": "upper", "weight": 0.5, "pose": upper}]}}
    graph = {"rig": "crowd.rig.json", "parameters": {"gait": {"type": "float"}}, "pose": pose}
    (folder / "crowd.graph.json").write_text(json.dumps(graph))


def populate(server, name):
    with posecast.RemoteWorld(server.address, name) as world:
        world.create()
        for i in range(CHARACTERS):
            gait = {"gait": 0.1 + 0.8 * i / CHARACTERS}
            world.spawn("crowd", (i % 20, 0, i // 20), parameters=gait, applies_root_motion=name == "travelling")


def measure(model, *blend):
    """Returns each side's microseconds for one picture, in each round."""
    with tempfile.TemporaryDirectory() as assets, tempfile.TemporaryDirectory() as project:
        write_assets(pathlib.Path(assets), model, *blend)
        make_project(pathlib.Path(project), SCRIPTS, model)
        with Server(assets) as server:
            populate(server, "standing")
            populate(server, "travelling")
            with start_script(project, "benchmark.gd", server.websocket, f"res://{model.name}", *blend) as godot:
                return result_of(godot, seconds=900)


def main():
    model, *blend = sys.argv[1:] or MANNEQUIN
    times = measure(pathlib.Path(model), *blend)

    def beyond(side, baseline):
        return [time - base for time, base in zip(times[side], times[baseline])]

    def compare(crowds, baseline):
        """Prints the two sides' median times beyond the baseline's, and returns the median of the rounds' ratios."""
        ours, theirs = beyond(f"posecast{crowds}", baseline), beyond(f"animation_tree{crowds}", baseline)
        ratio = statistics.median(our / their for our, their in zip(ours, theirs))
        print(f"{statistics.median(ours) / 1000:10.2f}{statistics.median(theirs) / 1000:15.2f}{ratio:7.2f}", end="")
        return ratio

    print(f"{pathlib.Path(model).name}, in milliseconds for a picture of {CHARACTERS} characters:")
    print(f"{'':12}{'Posecast':>10}{'AnimationTree':>15}{'Ratio':>7}   With Godot's update of skeletons and skins")
    ratios = []
    for title, crowds in (("On the spot", ""), ("Travelling", "_travelling")):
        print(f"{title:12}", end="")
        ratios.append(compare(crowds, "skeletons"))
        compare(crowds, "still")
        print()
    return 0 if max(ratios) <= 1 / 3 else 1


if __name__ == "__main__":
    sys.exit(main())
