"""`run` gives these a server and its assets."""

import math
import os
import threading
import unittest

import numpy as np
import posecast
from numpy.testing import assert_allclose
from posecast import Axes, Code, Phase

ADDRESS = os.environ["ADDRESS"]
ASSETS = os.environ["ASSETS"]


class EitherWorld:
    def setUp(self):
        self.world = self.enterContext(self.open())
        self.hero = self.world.spawn("probe", game_id=77)
        self.world.step()

    def assertRefused(self, code, part, call, *arguments):
        with self.assertRaisesRegex(posecast.Error, part) as caught:
            call(*arguments)
        self.assertEqual(caught.exception.code, code)

    def test_parameters_of_each_type_are_set(self):
        self.hero.set_float("speed", np.float32(1.5))
        self.hero.set_int("count", -3)
        self.hero.set_bool("on", True)
        self.hero.set_id("mood", "wütend")
        self.hero.set_vector("wind", np.arange(3))
        self.hero.set_target("aim", [4, 5, 6])
        self.hero.set_trigger("go")
        self.hero.reset_trigger("go")
        self.world.step()
        state = self.hero.state()
        self.assertEqual(state.machines["main"].state, "stand")
        self.assertEqual(
            state.parameters,
            {"speed": 1.5, "count": -3, "on": True, "mood": "wütend", "wind": (0, 1, 2), "aim": (4, 5, 6), "go": False},
        )

    def test_any_query_can_be_asked_by_name(self):
        self.hero.send({"place": {"position": np.array([1.0, 0, 0]), "teleport": True}})
        self.world.step()
        [answer] = self.world.query("Locate", queries=[{"character": self.hero, "sockets": ["badge"]}])["answers"]
        assert_allclose(answer["location"]["sockets"][0]["position"], (2, 2, 3), atol=1e-6)
        [way_out] = self.world.query("Explain", character=self.hero)["explanation"]["transitions"]
        self.assertEqual((way_out["to"], way_out["clauses"][0]["holds"]), ("march", False))
        self.assertEqual(self.world.query("HashState")["tick"], 2)
        self.assertRefused(Code.NOT_FOUND, "did you mean 'Explain'", self.world.query, "Explian")
        self.assertRefused(Code.NOT_FOUND, "no query 'Despawn'", self.world.query, "Despawn")
        self.assertRefused(Code.NOT_FOUND, "character 9", lambda: self.world.query("Explain", character=9))
        self.assertRefused(Code.INVALID_ARGUMENT, "no key 'who'", lambda: self.world.query("Explain", who=1))

    def test_steps_report_events_and_root_motion(self):
        self.hero.play("march")
        reports = [self.world.step() for _ in range(6)]
        events = [(event.tick, event.name, event.phase, event.payload) for each in reports for event in each.events]
        self.assertEqual(
            events,
            [
                (4, "beat", Phase.POINT, {"loudness": 3, "word": "é", "at": [0, 0, 0.5], "tint": [1, 0, 0]}),
                (5, "guard", Phase.BEGIN, {}),
                (7, "guard", Phase.END, {}),
            ],
        )
        [movement] = reports[-1].movements
        self.assertEqual(movement.game_id, 77)
        assert_allclose(movement.root_motion.position, (0, 0, 0.2), atol=1e-6)
        assert_allclose(movement.placement.position, (0, 0, 1.2), atol=1e-6)

    def test_rays_and_overlaps_look_back(self):
        self.hero.place((9, 0, 0), teleport=True)
        self.world.step()
        self.world.step()
        self.assertEqual(self.world.raycast((0, 1, -3), (0, 0, 1)), [])
        [hit] = self.world.raycast((0, 1, -3), (0, 0, 1), when=0.2)
        self.assertEqual((hit.character, hit.hitbox, hit.group), (self.hero.id, "ball", "body"))
        assert_allclose([*hit.point, *hit.normal, hit.distance], [0, 1, -0.5, 0, 0, -1, 2.5], atol=1e-4)
        self.assertEqual(self.world.raycast((0, 1, -3), (0, 0, 1), when=0.2, length=2), [])
        self.assertEqual(len(self.world.overlap((9, 2, 0), 0.6)), 1)
        self.assertEqual(self.world.overlap((9, 2, 0), 0.6, ignore=self.hero), [])

    def test_a_character_can_be_in_no_group(self):
        loner = self.world.spawn("probe", (5, 0, 0), groups=0)
        self.world.step()
        self.assertEqual([hit.character for hit in self.world.overlap((2, 1, 0), 9)], [self.hero.id])
        loner.send({"groups": 2})
        self.world.step()
        self.assertEqual([hit.character for hit in self.world.overlap((2, 1, 0), 9, groups=2)], [loner.id])
        self.assertEqual(self.world.overlap((2, 1, 0), 9, groups=0), [])

    def test_a_place_keeps_what_it_leaves_out(self):
        steps = [
            (lambda: self.hero.place((5, 0, 7)), (5, 0, 7, 0, 0, 0, 1)),
            (lambda: self.hero.place(rotation=(0, 1, 0, 0)), (5, 0, 7, 0, 1, 0, 0)),
            (lambda: self.hero.place((1, 0, 2)), (1, 0, 2, 0, 1, 0, 0)),
            (lambda: self.hero.send({"place": {"rotation": {"w": 1}}}), (1, 0, 2, 0, 0, 0, 1)),
            (lambda: self.hero.send({"place": {"position": {}}}), (0, 0, 0, 0, 0, 0, 1)),
        ]
        for send, wanted in steps:
            send()
            self.world.step()
            placement = self.hero.state().placement
            assert_allclose([*placement.position, *placement.rotation], wanted, atol=1e-9)

    def test_a_hit_names_a_parent_and_a_lost_prop_is_a_failure(self):
        rider = self.world.spawn("probe")
        rider.send({"follow": {"parent": self.hero.id, "socket": "badge"}})
        blade = {"name": "pin", "window": "guard", "from_socket": "badge", "to_socket": "badge", "prop": rider.id}
        self.hero.send({"wield": blade})
        self.assertEqual(self.world.step().failures, [])
        [hit] = self.world.overlap((1, 3, 3), 0.1)
        self.assertEqual((hit.character, hit.parent, hit.parent_game_id), (rider.id, self.hero.id, 77))
        rider.despawn()
        [failure] = self.world.step().failures
        self.assertEqual((failure.character, failure.code), (self.hero.id, Code.NOT_FOUND))
        self.assertIn("'pin'", failure.message)

    def test_a_batch_is_whole_for_each_character(self):
        other = self.world.spawn("probe")
        with self.assertRaisesRegex(posecast.Error, "sped"), self.world.batch():
            self.hero.set_int("count", 1)
            self.hero.set_float("sped", 1)
            other.set_int("count", 2)
        self.world.step()
        self.assertEqual([each.state().parameters["count"] for each in (self.hero, other)], [0, 2])

    def test_a_snapshot_brings_it_back(self):
        saved = self.world.save_snapshot()
        self.hero.send({"play": {"state": "march"}})
        self.world.step()
        self.assertEqual(self.hero.state().machines["main"].state, "march")
        self.world.load_snapshot(saved)
        self.assertEqual(self.hero.state().machines["main"].state, "stand")
        self.assertRefused(Code.DATA_LOSS, "snapshot", self.world.load_snapshot, b"")

    def test_bad_arguments_are_exceptions(self):
        self.assertRefused(Code.NOT_FOUND, "no graph", self.world.spawn, "nothing")
        self.assertRefused(Code.INVALID_ARGUMENT, "speed", self.hero.set_float, "speed", math.nan)
        self.assertRefused(Code.INVALID_ARGUMENT, "32 bits", self.hero.set_int, "count", 2**40)
        self.assertRefused(Code.INVALID_ARGUMENT, "no key 'dance'", self.hero.send, {"dance": 1})
        self.assertRefused(Code.NOT_FOUND, "no character", self.world.character(99).state)
        self.assertRaises(TypeError, self.hero.set_float, None, 1)
        self.assertRaises(TypeError, self.hero.set_float, "speed", "1")
        self.assertRaises(TypeError, self.hero.set_int, "count", 1.5)
        self.assertRaises(ValueError, self.hero.set_trigger, "go\0ne")
        self.assertRaises(ValueError, self.hero.place, (1, 2))
        self.assertRaises(ValueError, self.world.character, -1)
        with self.world.batch():
            self.assertRaisesRegex(ValueError, "batch", self.world.step)
        self.world.close()
        self.assertRaisesRegex(ValueError, "closed", self.hero.state)

    def test_threads_take_turns(self):
        ticks = []
        threads = [
            threading.Thread(target=lambda: ticks.extend([self.world.step().tick for _ in range(25)])) for _ in range(4)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(sorted(ticks), list(range(2, 102)))


class InProcess(EitherWorld, unittest.TestCase):
    def open(self):
        return posecast.World(ASSETS, tick_rate=10)

    def test_poses_are_arrays_whose_matrices_are_their_chains(self):
        rig, pose = self.world.rig(self.hero), self.world.pose(self.hero)
        assert_allclose(pose.local, rig.rest, atol=1e-4)
        for joint, parent in enumerate(rig.parents):
            above = pose.joint_matrices[parent] if parent >= 0 else np.eye(4)
            assert_allclose(pose.joint_matrices[joint, :, 3], above @ [*pose.local[joint, :3], 1], atol=1e-5)
        assert_allclose(pose.skinning_matrices, np.broadcast_to(np.eye(4), pose.skinning_matrices.shape), atol=1e-3)
        assert_allclose(rig.sockets["badge"].offset[:3], (1, 2, 3))

    def test_a_world_that_cannot_load_says_why(self):
        self.assertRaisesRegex(posecast.Error, "nowhere", posecast.World, "nowhere")
        self.assertRaisesRegex(posecast.Error, "tick", posecast.World, ASSETS, tick_rate=-1)


class InAnEnginesAxes(unittest.TestCase):
    """A metre ahead is 100 along X in Unreal's axes. Each test says the same thing in those and in Posecast's."""

    def setUp(self):
        self.unreal = self.enterContext(posecast.World(ASSETS, tick_rate=10, axes=Axes.UNREAL))
        self.hero = self.unreal.spawn("probe")
        self.unreal.step()

    def in_own_axes(self):
        with posecast.World(ASSETS, tick_rate=10) as own:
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


class OnAServer(EitherWorld, unittest.TestCase):
    def open(self):
        self.name = self.id().rpartition(".")[2]
        world = posecast.RemoteWorld(ADDRESS, self.name)
        world.create(stepped=True, tick_rate=10)
        return world

    def test_frames_come_with_every_event_until_the_world_ends(self):
        stream = self.enterContext(posecast.Stream(ADDRESS, self.name, axes=Axes.UNREAL))
        frames = iter(stream)
        first = next(frames)
        self.assertEqual((first.tick, first.entered), (1, [self.hero.id]))
        self.hero.play("march")
        names = []
        for tick in range(2, 8):
            self.world.step()
            frame = next(frames)
            self.assertEqual(frame.tick, tick)
            names += [event.name for event in frame.events]
        self.assertEqual(names, ["beat", "guard", "guard"])
        seen = frame.characters[self.hero.id]
        self.assertEqual(seen.state, "march")
        assert_allclose(seen.placement.position, (120, 0, 0), atol=0.2)
        self.assertEqual(seen.pose().local.shape, (len(seen.rig().joints), 10))
        self.assertRaisesRegex(ValueError, "earlier frame", first.characters[self.hero.id].pose)
        self.assertRefused(Code.DEADLINE_EXCEEDED, "no frame", stream.wait, 99, 0)
        self.assertRefused(Code.INVALID_ARGUMENT, "seconds", stream.advance, math.nan)
        self.world.delete()
        self.assertRaises(posecast.Error, next, frames)
        self.assertRaises(posecast.Error, stream.check)

    def test_open_windows_end_with_the_stream(self):
        self.hero.play("march")
        for _ in range(4):
            self.world.step()
        frames = iter(self.enterContext(posecast.Stream(ADDRESS, self.name)))
        self.assertEqual([event.phase for event in next(frames).events], [Phase.BEGIN])
        self.world.delete()
        self.assertEqual([event.phase for event in next(frames).events], [Phase.END])
        self.assertRaises(posecast.Error, next, frames)

    def test_a_stream_sees_only_its_interest(self):
        far = self.world.spawn("probe", (50, 0, 0))
        self.world.step()
        with posecast.Stream(ADDRESS, self.name, centre=(-50, 0, 0), radius=5, axes=Axes.UNITY) as stream:
            self.assertEqual(list(stream.wait().characters), [far.id])
            self.assertRaisesRegex(posecast.Error, "radius", stream.set_interest, radius=-1)
            self.assertRaisesRegex(posecast.Error, "budget", stream.set_interest, bytes_per_second=5)
            self.assertEqual(list(stream.wait(self.world.step().tick).characters), [far.id])

    def test_a_world_on_its_own_clock_reports_each_tick(self):
        with posecast.RemoteWorld(ADDRESS, "clocked") as world:
            world.create(tick_rate=100)
            ticks = [world.next_report(30).tick for _ in range(5)]
            self.assertEqual(ticks, list(range(ticks[0], ticks[0] + 5)))
            world.delete()
        self.assertIsNone(self.world.next_report())


if __name__ == "__main__":
    unittest.main()
