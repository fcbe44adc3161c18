"""The fixtures of the Python tests. `../run` gives them a server and its assets."""

import collections
import itertools
import os
import time
import unittest

import posecast

ADDRESS = os.environ["ADDRESS"]
ASSETS = os.environ["ASSETS"]

# A graph for probe_gauge.rig.json.
GAUGE = {
    "rig": "probe_gauge.rig.json",
    "parameters": {"speed": {"type": "float"}, "secret": {"type": "int"}},
    "pose": {"machine": {"initial": "filling", "states": {"filling": {"pose": "fill"}}}},
}

_world_numbers = itertools.count()


def until(attempt, seconds=60):
    """Calls `attempt` until its result is true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"the condition did not hold in {seconds} s"
        time.sleep(0.002)
    return result


class Test(unittest.TestCase):
    """A test with `world`, which has run one tick of 0.1 s, and in it the probe `hero`."""

    def setUp(self):
        self.world = self.open()
        self.hero = self.world.spawn("probe", game_id=77)
        self.world.step()

    def run_ticks(self, count, world=None):
        return [(world or self.world).step() for _ in range(count)]

    def assertRefused(self, code, part, call, *arguments, **keywords):
        with self.assertRaisesRegex(posecast.Error, part) as caught:
            call(*arguments, **keywords)
        self.assertEqual(caught.exception.code, code)


class InProcess(Test):
    """Its worlds are in this process."""

    name = "local"

    def open(self, **options):
        return self.enterContext(posecast.World(ASSETS, **{"tick_rate": 10} | options))


class OnAServer(Test):
    """Its worlds are on the server, where `name` is that of the last to be opened."""

    def open(self, axes=posecast.Axes.POSECAST, **options):
        self.name = f"world{next(_world_numbers)}"
        world = self.enterContext(posecast.RemoteWorld(ADDRESS, self.name, axes=axes))
        world.create(stepped=True, **{"tick_rate": 10} | options)
        self.addCleanup(_delete_world, self.name)
        return world

    def subscribe(self, **options):
        return self.enterContext(posecast.Stream(ADDRESS, self.name, **options))


def _delete_world(name):
    with posecast.RemoteWorld(ADDRESS, name) as world:
        try:
            world.delete()
        except posecast.Error as error:
            if error.code != posecast.Code.NOT_FOUND:
                raise


class Netcode:
    """Carries messages between a player and a relay, each in `latency` seconds of the time that it is given."""

    def __init__(self, player, relay, latency=0):
        self.player, self.relay, self.latency = player, relay, latency
        self.up, self.down = collections.deque(), collections.deque()

    def carry(self, now=0):
        self.player.poll()
        for sender, queue, receiver in (self.player, self.up, self.relay), (self.relay, self.down, self.player):
            while message := sender.take_message():
                queue.append((now + self.latency, message))
            while queue and queue[0][0] <= now:
                receiver.receive(queue.popleft()[1])

    def until(self, attempt):
        """Carries messages until the result of `attempt` is true, and returns that."""
        return until(lambda: self.carry() or attempt())

    def frame(self, tick):
        """Returns the frame of `tick` or a later one, and raises the reason if the stream ends first."""
        return self.until(lambda: self.player.skip_to_tick(tick) or self.player.check())
