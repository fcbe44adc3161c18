"""A client that predicts its own character, with its game server."""

import collections
import time

import posecast
import support
from posecast import Code

PICTURE_SECONDS = 1 / 60
LATENCY = 0.075  # The time that a message takes each way.


def march():
    commands = posecast.Commands()
    commands.play("march")
    return commands


class Prediction:
    """The game draws two pictures for each tick, on a clock of its own."""

    extra_latency = 0

    def setUp(self):
        self.world = self.open(tick_rate=30)
        self.hero, self.other = self.world.spawn("probe"), self.world.spawn("probe")
        self.world.set_view("ann", owned=[self.hero])
        self.world.step()
        self.viewer = self.connect()
        self.pictures = 0
        self.inputs = collections.deque()
        self.hashes = {}
        self.viewer.predict(extra_latency_seconds=self.extra_latency)
        support.until(lambda: (seen := self.draw().characters.get(self.hero.id)) and seen.is_predicted)
        self.play(0.5)

    def connect(self):
        player = self.enterContext(posecast.Player(self.name))
        self.netcode = support.Netcode(player, self.world.open_relay("ann"), LATENCY)
        return player

    def carry(self, now):
        self.netcode.carry(now)

    def draw(self):
        # A world paces its streams by real time, so the game's clock must not run faster than that.
        time.sleep(PICTURE_SECONDS)
        self.pictures += 1
        now = self.pictures * PICTURE_SECONDS
        while self.inputs and self.inputs[0][0] <= now:
            self.hero.send_input(*self.inputs.popleft()[1:])
        if self.pictures % 2 == 0:
            self.world.step()
            self.hashes.update([self.world.hash(self.hero)])
        self.carry(now)
        return self.viewer.advance(PICTURE_SECONDS)

    def play(self, seconds):
        return [self.draw() for _ in range(round(seconds / PICTURE_SECONDS))]

    def press(self, commands):
        tick = self.viewer.predict_input(self.hero, commands)
        self.inputs.append((self.pictures * PICTURE_SECONDS + LATENCY, commands, tick))

    def assertAgreesWithTheWorld(self):
        status = self.viewer.prediction_status(self.hero)
        self.assertTrue(status.is_active)
        self.assertNotIn(status.tick, self.hashes)
        support.until(lambda: self.draw() and status.tick in self.hashes)
        self.assertEqual(status.hash, self.hashes[status.tick])

    def test_a_press_shows_before_the_world_has_it(self):
        self.press(march())
        frames = self.play(3 * PICTURE_SECONDS)
        seen = frames[-1].characters
        self.assertEqual((seen[self.hero.id].state, seen[self.other.id].is_predicted), ("march", False))
        self.assertGreater(seen[self.hero.id].placement.position[2], 0)
        self.assertEqual(self.hero.state().machines["main"].state, "stand")
        frames += self.play(1.1)
        self.assertEqual([event.name for frame in frames for event in frame.events], ["beat", "guard", "guard"])
        self.assertAgreesWithTheWorld()

    def test_only_an_owned_character_takes_only_valid_inputs(self):
        wrong = posecast.Commands()
        wrong.set_float("sped", 1)
        self.assertRefused(Code.NOT_FOUND, "sped", self.viewer.predict_input, self.hero, wrong)
        next_tick = self.viewer.prediction_status(self.hero).tick + 1
        self.assertEqual(self.viewer.predict_input(self.hero, posecast.Commands()), next_tick)
        self.assertRefused(Code.NOT_FOUND, "does not own", self.viewer.prediction_status, self.other)
        self.assertRefused(Code.FAILED_PRECONDITION, "already", self.viewer.predict)


class RelayedInProcess(Prediction, support.InProcess):
    def test_no_correction_is_needed_while_the_world_agrees(self):
        self.press(march())
        self.play(1)
        status = self.viewer.prediction_status(self.hero)
        self.assertEqual(status.corrections, 0)
        self.assertGreater(status.lead_seconds, 2 * LATENCY)

    def test_an_event_that_does_not_happen_is_retracted(self):
        self.press(march())
        # The world stops the march just before its beat, which the client is too far ahead to learn in time.
        with self.world.batch(tick=self.inputs[0][2] + 7):
            self.hero.play("stand")
        frames = self.play(1)
        [beat] = [event for frame in frames for event in frame.events if event.name == "beat"]
        self.assertEqual([event for frame in frames for event in frame.retracted if event.name == "beat"], [beat])
        self.assertGreater(self.viewer.prediction_status(self.hero).corrections, 0)
        self.assertAgreesWithTheWorld()


class RelayedFromAServer(Prediction, support.OnAServer):
    pass


class OverGrpc(Prediction, support.OnAServer):
    extra_latency = LATENCY  # Only the inputs are delayed.

    def connect(self):
        return self.subscribe(name="ann")

    def carry(self, now):
        """A stream carries its own messages."""
