"""Worlds that are opened in an engine's axes."""

import unittest

import posecast
import support
from numpy.testing import assert_allclose
from posecast import Axes


class InAnEnginesAxes(unittest.TestCase):
    """A metre ahead is 100 along X in Unreal's axes. Each test says the same thing in those and in Posecast's."""

    def setUp(self):
        self.unreal = self.enterContext(posecast.World(support.ASSETS, tick_rate=10, axes=Axes.UNREAL))
        self.hero = self.unreal.spawn("probe")
        self.unreal.step()

    def in_own_axes(self):
        with posecast.World(support.ASSETS, tick_rate=10) as own:
            own.load_snapshot(self.unreal.save_snapshot())
            return own.character(self.hero.id).state()

    def test_json_commands_are_converted(self):
        self.hero.send({"place": {"position": {"x": 300, "y": 100, "z": 200}, "rotation": {"z": 0.6, "w": 0.8}}})
        self.unreal.step()
        placement = self.in_own_axes().placement
        assert_allclose([*placement.position, *placement.rotation], (-1, 2, 3, 0, -0.6, 0, 0.8), atol=1e-9)

        other = self.unreal.spawn("probe")
        self.hero.send({"follow": {"parent": other.id, "socket": "badge", "offset": {"position": {"x": 100}}}})
        self.unreal.step()
        assert_allclose(self.in_own_axes().placement.position, (1, 2, 4), atol=1e-6)

    def test_queries_are_converted_both_ways(self):
        ray = {"origin": [500, 0, 100], "direction": [-1, 0, 0], "length": 460}
        answers = self.unreal.query("FindHits", queries=[{"ray": ray}, {"ray": ray | {"length": 440}}])["answers"]
        [hit] = answers[0]["hits"]
        assert_allclose([*hit["point"], *hit["normal"], hit["distance"]], (50, 0, 100, 1, 0, 0, 450), atol=1e-3)
        self.assertEqual(answers[1]["hits"], [])

    def test_vectors_are_converted_both_ways(self):
        self.hero.set_vector("wind", (300, 100, 200))
        self.hero.set_target("aim", (100, 0, 0))
        self.unreal.step()
        assert_allclose([self.in_own_axes().parameters[name] for name in ("wind", "aim")], [(-1, 2, 3), (0, 0, 1)])
        assert_allclose(
            [self.hero.state().parameters[name] for name in ("wind", "aim")], [(300, 100, 200), (100, 0, 0)]
        )

    def test_a_payloads_vectors_are_converted_and_its_colours_are_not(self):
        self.hero.play("march")
        [beat] = [event for _ in range(3) for event in self.unreal.step().events]
        self.assertEqual(beat.payload, {"loudness": 3, "word": "é", "at": [50, 0, 0], "tint": [1, 0, 0]})

    def test_a_ragdoll_goes_the_way_that_it_is_pushed(self):
        self.hero.send({"start_ragdoll": {"impulse": {"y": 300}}})
        for _ in range(3):
            self.unreal.step()
        x, y, _ = self.hero.state().placement.position
        self.assertGreater(y, max(50, 3 * abs(x)))

    def test_corrections_and_locations_are_converted(self):
        self.unreal.begin_step()
        self.unreal.end_step([posecast.Correction(self.hero, (100, 0, 0))])
        assert_allclose(self.in_own_axes().placement.position, (0, 0, 1), atol=1e-9)
        assert_allclose(self.hero.locate(sockets=["badge"]).sockets["badge"].position, (400, -100, 200), atol=1e-3)
