"""Checks that an engine's client shows what a real server has, before and after that server restarts.

The client is a program that watches one world, and shows its characters with the engine's own import of a model. It
prints a line of JSON for each of these:

    {"is": "pose", "character": 1, "moment": [FROM_TICK, TO_TICK, FRACTION], "joints": {"hips": [X, Y, Z], ...}}
    {"is": "cue", "character": 1, "tick": 7, "name": "beat", "payload": {"clip": "Walk"}}
    {"is": "connected"}

A pose has the world position of each of the engine's joints, under the engine's name for it.
"""

import collections
import json
import math
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import time

import posecast
from programs import BUILD, POSECAST, Server

WORLD = "arena"
TICK_SECONDS = 1 / 30
TOLERANCE_METRES = 0.002


def models():
    """Returns the mannequin, and the files that POSECAST_MODELS lists."""
    others = filter(None, os.environ.get("POSECAST_MODELS", "").split(os.pathsep))
    return [BUILD / "share/posecast/demo/mannequin.glb", *(pathlib.Path(path).resolve() for path in others)]


def _plain(name):
    """Returns a joint's name without the punctuation and the case that importers change."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


class _Game:
    """A game server that moves two characters through a model's clips, and compares a client's records with them."""

    def __init__(self, world, joints, clips):
        self._world, self._joints, self._clips = world, joints, clips
        world.create(stepped=True, history_seconds=5)
        self._characters = [world.spawn(rig="hero") for _ in range(2)]
        self._next_tick_at = time.monotonic()
        self._ticks = 0
        self.is_playing = False
        self.sent_cues, self.heard_cues = collections.Counter(), collections.Counter()
        self.connections = self.poses = self.shown_tick = 0
        self.tick = world.step().tick
        self.largest_error = 0

    def run(self, client, until, seconds=120):
        deadline = time.monotonic() + seconds
        while not until():
            assert time.monotonic() < deadline, f"the client made no progress, after {self.poses} poses:\n{client.text}"
            self._next_tick_at = max(self._next_tick_at + TICK_SECONDS, time.monotonic() - 0.1)
            time.sleep(max(0, self._next_tick_at - time.monotonic()))
            self.step()
            for record in client.take_records():
                self._check(record)

    def step(self):
        for index, character in enumerate(self._characters):
            angle = self._ticks / 40 + 2 * index
            turn = (0, math.sin(angle / 2), 0, math.cos(angle / 2))
            character.place((3 * math.cos(angle), 0.5 * index, -3 * math.sin(angle)), turn)
            if self.is_playing and self._ticks % 15 == 0:
                character.send({"clip": {"name": self._clips[(self._ticks // 15 * 2 + index) % len(self._clips)]}})
        self._ticks += 1
        report = self._world.step()
        self.tick = report.tick
        for cue in report.events:
            if cue.kind == "cue":
                self.sent_cues[cue.character, cue.tick, cue.name, cue.payload["clip"]] += 1

    def stop_clips(self):
        self.is_playing = False
        for character in self._characters:
            character.send({"clip": {"transport": "pause"}})

    def _check(self, record):
        if record["is"] == "connected":
            self.connections += 1
        elif record["is"] == "cue":
            self.heard_cues[record["character"], record["tick"], record["name"], record["payload"]["clip"]] += 1
        else:
            self._check_pose(record)

    def _check_pose(self, record):
        moment = posecast.Moment(int(record["moment"][0]), int(record["moment"][1]), record["moment"][2])
        self.shown_tick = moment.from_tick
        (location,) = self._world.locate([posecast.Locate(int(record["character"]), self._joints, when=moment)])
        # The server has no history from before a restart, and refuses a moment that spans a stall.
        if isinstance(location, posecast.Error) and location.code == posecast.Code.OUT_OF_RANGE:
            return
        shown = {_plain(name): position for name, position in record["joints"].items()}
        for joint, placement in location.joints.items():
            assert _plain(joint) in shown, f"the engine has no joint '{joint}' among {sorted(record['joints'])}"
            error = math.dist(shown[_plain(joint)], placement.position)
            assert error <= TOLERANCE_METRES, f"'{joint}' is {1000 * error:.2f} mm from the server's, at {moment}"
            self.largest_error = max(self.largest_error, error)
        self.poses += 1


def _write_assets(model, folder):
    """Writes the rig `hero`, which has a cue early in each of the model's clips. Returns its joints and its clips."""
    shutil.copy(model, folder)
    inspected = json.loads(subprocess.check_output([POSECAST, "inspect", model, "--json"], stderr=subprocess.DEVNULL))
    clips = [clip["name"] for clip in inspected["clips"] if clip["duration"] > 0.2]
    tracks = {
        clip: {"tracks": [{"events": [{"time": 0.1, "cue": "beat", "payload": {"clip": clip}}]}]} for clip in clips
    }
    (folder / "hero.rig.json").write_text(json.dumps({"model": model.name, "clips": tracks}))
    return inspected["joints"], clips


def check_following(model, start_client):
    """Runs the check, and prints its figures. `start_client` takes the server's WebSocket URL, and gives a Program."""
    with tempfile.TemporaryDirectory() as assets, tempfile.TemporaryDirectory() as state:
        joints, clips = _write_assets(model, pathlib.Path(assets))
        with Server(assets, "--state", state) as server:
            with posecast.RemoteWorld(server.address, WORLD, retry_seconds=30) as world:
                game = _Game(world, joints, clips)
                with start_client(server.websocket) as client:
                    game.run(client, until=lambda: game.poses > 0)
                    game.is_playing = True
                    game.run(client, until=lambda: game.poses >= 100 and len(game.sent_cues) >= 12)
                    assert game.connections == 1, f"the client connected {game.connections} times before the restart"

                    # These ticks run at once, so that they have cues that the client can only get by resuming.
                    server.restart()
                    for _ in range(30):
                        game.step()
                    game.run(client, until=lambda: game.connections == 2)
                    poses, cues = game.poses, len(game.sent_cues)
                    game.run(client, until=lambda: game.poses >= poses + 100 and len(game.sent_cues) >= cues + 12)

                    game.stop_clips()
                    last_tick = game.tick + 2
                    game.run(client, until=lambda: game.shown_tick > last_tick)
    assert (
        game.heard_cues == game.sent_cues
    ), f"lost cues: {list(game.sent_cues - game.heard_cues)}; others: {list(game.heard_cues - game.sent_cues)}"
    print(
        f"{model.name}: {game.poses} poses of {len(joints)} joints were within {1000 * game.largest_error:.2f} mm,",
        f"and {len(game.sent_cues)} cues arrived once each, across a restart.",
    )
