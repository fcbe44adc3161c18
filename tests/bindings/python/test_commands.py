"""Spawning characters, and commanding them directly or through blackboards."""

import math
import threading

import numpy as np
import posecast
import support
from numpy.testing import assert_allclose
from posecast import Code


class Commands:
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

    def test_a_batch_is_whole_for_each_character(self):
        other = self.world.spawn("probe")
        with self.assertRaisesRegex(posecast.Error, "sped"), self.world.batch():
            self.hero.set_int("count", 1)
            self.hero.set_float("sped", 1)
            other.set_int("count", 2)
        self.world.step()
        self.assertEqual([each.state().parameters["count"] for each in (self.hero, other)], [0, 2])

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

    def test_a_batch_waits_for_its_tick(self):
        with self.world.batch(tick=4):
            self.hero.set_int("count", 4)
            with self.world.batch():
                self.hero.set_bool("on", True)
        self.hero.set_int("count", 2)
        seen = []
        for _ in range(3):
            self.world.step()
            seen.append([self.hero.state().parameters[name] for name in ("count", "on")])
        self.assertEqual(seen, [[2, False], [2, False], [4, True]])

    def test_an_input_applies_on_its_tick_or_else_on_the_next(self):
        def send(count, tick):
            commands = posecast.Commands()
            commands.set_int("count", count)
            self.hero.send_input(commands, tick)

        def count_after_step():
            self.world.step()
            return self.hero.state().parameters["count"]

        send(5, 3)
        self.assertEqual([count_after_step(), count_after_step()], [0, 5])
        send(6, 1)
        self.assertEqual(count_after_step(), 6)
        self.assertRaises(posecast.Error, send, 7, 1000)

    def test_a_spawn_takes_parameters_of_each_type(self):
        given = {"speed": np.float32(2.5), "count": np.int64(3), "on": np.True_, "mood": "calm", "wind": np.arange(3)}
        other = self.world.spawn("probe", (9, 0, 0), parameters=given | {"aim": posecast.Target((4, 5, 6))})
        self.world.step()
        self.assertEqual(other.state().parameters, given | {"wind": (0, 1, 2), "aim": (4, 5, 6), "go": False})
        self.assertRefused(Code.NOT_FOUND, "sped", self.world.spawn, "probe", parameters={"sped": 1})
        self.assertRaisesRegex(TypeError, "speed", self.world.spawn, "probe", parameters={"speed": None})

    def test_a_spawn_can_leave_root_motion_to_the_game(self):
        other = self.world.spawn("probe", applies_root_motion=False)
        other.play("march")
        movement = self.run_ticks(3)[-1].movements[1]
        assert_allclose(
            [movement.placement.position, movement.root_motion.position], [(0, 0, 0), (0, 0, 0.2)], atol=1e-6
        )

    def test_a_seed_decides_random_choices(self):
        clip = {"clip": {"name": "march", "speed": "latch(random(1, 2))"}}
        self.world.add_graph("dice", {"rig": "probe.rig.json", "pose": clip})
        characters = [self.world.spawn("dice", seed=seed) for seed in (0, 0, None, 3)]
        characters.append(self.world.spawn("dice", seed=characters[2].id))
        self.run_ticks(3)
        first, second, by_id, other, same_as_id = (each.state().clip_time for each in characters)
        self.assertEqual((first, by_id), (second, same_as_id))
        self.assertEqual(len({first, by_id, other}), 3)

    def test_a_blackboard_drives_those_who_are_bound_to_it(self):
        def counts_after_step():
            self.world.step()
            return [each.state().parameters["count"] for each in (self.hero, other)]

        self.world.write_blackboard("squad", {"count": 1, "mood": "wary", "wind": (1, 2, 3)})
        other = self.world.spawn("probe", blackboards=["squad"])
        self.assertEqual(counts_after_step(), [0, 1])
        self.assertEqual(other.state().blackboards, ["squad"])
        self.hero.bind("squad")
        other.unbind("squad")
        self.world.step()
        self.world.write_blackboard("squad", {"count": 2})
        self.assertEqual(counts_after_step(), [2, 1])
        self.assertEqual(self.world.read_blackboard("squad"), {"count": 2, "mood": "wary", "wind": (1, 2, 3)})
        self.assertRefused(Code.INVALID_ARGUMENT, "count", self.world.write_blackboard, "squad", {"count": "two"})
        self.world.delete_blackboard("squad")
        self.assertRefused(Code.NOT_FOUND, "squad", self.world.read_blackboard, "squad")
        self.assertRaisesRegex(TypeError, "list of names", self.world.spawn, "probe", blackboards="squad")

    def test_graphs_are_listed_and_added(self):
        probe = self.world.graphs()["probe"]
        types = dict(go="trigger", on="bool", count="int", speed="float", mood="id", wind="vector", aim="target")
        self.assertEqual(probe, posecast.Graph(types, [], ["held"], ["top"]))
        self.assertEqual(self.world.add_graph("walker", '{"rig": "probe.rig.json", "pose": "Walk"}'), [])
        self.assertIn("walker", self.world.graphs())
        self.assertRaisesRegex(
            posecast.Error, "Wlak", self.world.add_graph, "lame", {"rig": "probe.rig.json", "pose": "Wlak"}
        )


class CommandsInProcess(Commands, support.InProcess):
    def test_a_world_that_cannot_load_says_why(self):
        self.assertRaisesRegex(posecast.Error, "nowhere", posecast.World, "nowhere")
        self.assertRaisesRegex(posecast.Error, "tick", posecast.World, support.ASSETS, tick_rate=-1)


class CommandsOnAServer(Commands, support.OnAServer):
    pass
