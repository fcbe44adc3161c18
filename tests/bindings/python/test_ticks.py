"""Whole and split steps, their reports, rollback, and what ragdolls land on."""

import posecast
import support
from numpy.testing import assert_allclose
from posecast import Code, Correction, Obstacle, Phase


class Ticks:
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

    def test_a_snapshot_brings_it_back(self):
        saved = self.world.save_snapshot()
        self.hero.send({"play": {"state": "march"}})
        self.world.step()
        self.assertEqual(self.hero.state().machines["main"].state, "march")
        self.world.load_snapshot(saved)
        self.assertEqual(self.hero.state().machines["main"].state, "stand")
        self.assertRefused(Code.DATA_LOSS, "snapshot", self.world.load_snapshot, b"")

    def test_a_report_has_the_changes_of_state(self):
        self.hero.play("march")
        changes = [report.state_changes for report in self.run_ticks(2)]
        self.assertEqual(changes, [[posecast.StateChange(self.hero.id, "main", "stand", "march")], []])

    def test_a_split_step_takes_corrections(self):
        other = self.world.spawn("probe", (5, 0, 0))
        self.hero.play("march")
        report = self.world.begin_step()
        self.assertEqual(report.tick, 2)
        assert_allclose(report.movements[0].placement.position, (0, 0, 0.2), atol=1e-6)
        self.assertRaises(posecast.Error, self.world.step)
        corrections = [
            Correction(self.hero, (0, 0, 0.05)),
            Correction(other, rotation=(0, 1, 0, 0)),
            Correction(99, (0, 0, 0)),
        ]
        [failure] = self.world.end_step(corrections).failures
        self.assertEqual((failure.character, failure.code), (99, Code.NOT_FOUND))
        self.assertEqual(other.state().placement, posecast.Placement((5, 0, 0), (0, 1, 0, 0)))
        assert_allclose(self.world.step().movements[0].placement.position, (0, 0, 0.25), atol=1e-6)
        self.assertRaises(posecast.Error, self.world.end_step)

    def arm(self):
        """Makes the hero march, with a blade that enters a victim's ball while the window `guard` is open."""
        self.hero.send({"wield": {"name": "pin", "window": "guard", "from_socket": "badge", "to_socket": "badge"}})
        # The blade is at (1, 2, 3 + 2 t), and its radius is 0.02. So it touches this ball at t = 0.45, in mid-tick.
        self.victim = self.world.spawn("probe", (1, 1, 4.42))
        self.world.step()
        saved = self.world.save_snapshot()
        self.hero.play("march")
        return saved

    def test_the_second_half_of_a_step_has_its_strikes(self):
        self.arm()
        self.run_ticks(4)
        self.assertEqual(self.world.begin_step().strikes, [])
        [strike] = self.world.end_step().strikes
        self.assertEqual((strike.attacker, strike.character, strike.weapon), (self.hero.id, self.victim.id, "pin"))
        self.assertAlmostEqual(strike.fraction, 0.5, delta=0.31)

    def test_a_rollback_retracts_what_no_longer_happens(self):
        saved = self.arm()
        first = self.run_ticks(7)
        self.world.load_snapshot(saved)
        again = self.run_ticks(7)
        self.assertEqual([(event.tick, event.name) for each in again for event in each.retracted], [(5, "beat")])
        self.assertEqual([hit.character for hit in first[4].strikes], [self.victim.id])
        self.assertEqual([hit.character for hit in again[-1].retracted_strikes], [self.victim.id])

    def test_a_rollback_leaves_confirmed_ticks_alone(self):
        saved = self.arm()
        self.run_ticks(3)
        self.world.confirm(5)
        self.run_ticks(4)
        self.world.load_snapshot(saved)
        again = self.run_ticks(7)
        self.assertEqual([event for each in again for event in each.retracted], [])
        self.assertEqual(len(again[-1].retracted_strikes), 1)

    def test_equal_states_have_equal_hashes(self):
        with posecast.World(support.ASSETS, tick_rate=10) as twin:
            double = twin.spawn("probe", game_id=77)
            twin.step()
            self.assertEqual(self.world.hash(), twin.hash())
            twin.spawn("probe")
            for world in self.world, twin:
                world.step()
            self.assertEqual(self.world.hash(self.hero), (2, twin.hash(double).hash))
            self.assertNotEqual(self.world.hash().hash, twin.hash().hash)

    def height_after_fall(self, world, position):
        body = world.spawn("mannequin", position)
        world.step()
        body.send({"start_ragdoll": {}})
        self.run_ticks(20, world)
        state = body.state()
        self.assertTrue(state.is_limp)
        return state.placement.position[1]

    def test_ragdolls_land_on_the_ground_if_there_is_one(self):
        self.assertAlmostEqual(self.height_after_fall(self.open(ground=-2), (0, 0, 0)), -2, delta=0.1)
        self.assertLess(self.height_after_fall(self.open(ground=None), (0, 0, 0)), -10)

    def test_ragdolls_land_on_obstacles(self):
        corners = [(-5, 0, -5), (-5, 0, 5), (5, 0, 5), (5, 0, -5)]
        self.world.set_obstacles(
            {
                "table": Obstacle((20, 0.5, 0), half_extents=(5, 0.5, 5)),
                "roof": Obstacle((40, 3, 0), vertices=corners, triangles=[(0, 1, 2), (0, 2, 3)]),
            }
        )
        self.assertAlmostEqual(self.height_after_fall(self.world, (20, 1.1, 0)), 1, delta=0.1)
        self.world.set_obstacles({"table": None})
        self.assertAlmostEqual(self.height_after_fall(self.world, (20, 1.1, 0)), 0, delta=0.1)
        self.assertAlmostEqual(self.height_after_fall(self.world, (40, 3.1, 0)), 3, delta=0.1)

    def test_bad_obstacles_are_refused(self):
        def add(**fields):
            self.world.set_obstacles({"bad": Obstacle(vertices=[(0, 0, 0), (1, 0, 0), (0, 0, 1)], **fields)})

        self.assertRaisesRegex(ValueError, "shape", add, triangles=[0, 1, 2])
        self.assertRaisesRegex(ValueError, "whole numbers", add, triangles=[(0, 1, -1)])
        self.assertRaisesRegex(ValueError, "whole numbers", add, triangles=[(0, 1, 1.5)])
        self.assertRaises(posecast.Error, add, triangles=[(0, 1, 3)])
        self.assertRefused(Code.NOT_FOUND, "wall", self.world.set_obstacles, {"wall": None})


class TicksInProcess(Ticks, support.InProcess):
    pass


class TicksOnAServer(Ticks, support.OnAServer):
    def test_a_world_on_its_own_clock_reports_each_tick(self):
        with posecast.RemoteWorld(support.ADDRESS, "clocked") as world:
            world.create(tick_rate=100)
            ticks = [world.next_report(30).tick for _ in range(5)]
            self.assertEqual(ticks, list(range(ticks[0], ticks[0] + 5)))
            world.delete()
        self.assertIsNone(self.world.next_report())
