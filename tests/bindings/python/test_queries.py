"""Asking a world about its characters: their state, hits on them, and where their parts are."""

import numpy as np
import posecast
import support
from numpy.testing import assert_allclose
from posecast import Code, Locate, Moment, Overlap, Ray


class Queries:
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

    def test_a_wall_or_a_window_stops_a_hit_and_says_so(self):
        self.hero.play("march")
        self.run_ticks(4)
        shot = {"origin": (0, 1, 9), "direction": (0, 0, -1)}
        [hit] = self.world.raycast(**shot)
        self.assertEqual((hit.windows, hit.states), (("guard",), {"main": "march"}))
        self.assertEqual(self.world.raycast(**shot, skip_windows=["guard"]), [])
        why = self.world.explain_hits(Ray(**shot, skip_windows=["guard"]))
        self.assertEqual((why.hits, why.reason, why.name, why.hit), ([], "window", "guard", hit))

        self.world.set_obstacles({"wall": posecast.Obstacle((0, 1, 5), half_extents=(1, 1, 1))})
        self.assertEqual(self.world.overlap((0, 1, 9), 9, blocked_by_obstacles=True), [])
        why = self.world.explain_hits(Ray(**shot, blocked_by_obstacles=True))
        self.assertEqual((why.reason, why.name), ("obstacle", "wall"))
        assert_allclose(why.point, (0, 1, 6), atol=1e-3)
        self.assertAlmostEqual(self.world.explain_hits(Ray((0, 1.75, 9), (0, 0, -1))).gap, 0.25, places=3)
        self.assertIsNone(self.world.explain_hits(Overlap((999, 0, 0), 1)).hit)
        self.assertRefused(Code.FAILED_PRECONDITION, "server|replay", self.world.query, "ControlReplay")

    def test_an_inertial_fade_keeps_its_speed_at_first(self):
        # At 2 m/s, the first tick of a second's cross-fade goes 0.18 m. That of an inertial fade goes nearly 0.2 m.
        for inertial, least, most in [(False, 0.179, 0.181), (True, 0.19, 0.2)]:
            self.hero.play("march")
            self.world.step()
            self.hero.place((0, 0, 0))
            self.hero.play("stand", fade=1, inertial=inertial)
            self.world.step()
            self.assertTrue(least < self.hero.state().placement.position[2] <= most, self.hero.state().placement)

    def test_a_character_can_be_in_no_group(self):
        loner = self.world.spawn("probe", (5, 0, 0), groups=0)
        self.world.step()
        self.assertEqual([hit.character for hit in self.world.overlap((2, 1, 0), 9)], [self.hero.id])
        loner.send({"groups": 2})
        self.world.step()
        self.assertEqual([hit.character for hit in self.world.overlap((2, 1, 0), 9, groups=2)], [loner.id])
        self.assertEqual(self.world.overlap((2, 1, 0), 9, groups=0), [])

    def spawn_gauge(self, position):
        self.world.add_graph("gauge", support.GAUGE)
        return self.world.spawn("gauge", position)

    def test_a_state_has_open_windows_and_curves(self):
        gauge = self.spawn_gauge((5, 0, 0))
        gauge.send({"follow": {"parent": self.hero, "socket": "badge"}})
        self.hero.play("march")
        self.run_ticks(4)
        state = self.hero.state()
        [window] = state.windows
        self.assertEqual((window.name, window.source, window.kind, window.weight), ("guard", "march", "cue", 1))
        self.assertEqual((state.clip, state.game_id, state.parent, state.is_limp), ("march", 77, 0, False))
        assert_allclose([window.progress, state.clip_time], [0.25, 0.4], atol=1e-5)
        self.assertEqual(gauge.state().parent, self.hero.id)
        self.assertAlmostEqual(gauge.state().curves["level"], 0.3, places=5)

    def test_each_query_of_a_batch_has_its_own_filter_and_answer(self):
        middle = self.world.spawn("probe", (0, 0, 2), groups=2)
        last = self.world.spawn("probe", (0, 0, 4))
        self.spawn_gauge((9, 0, 0))
        self.world.step()
        line = (0, 1, -3), (0, 0, 1)
        *answers, too_old, unknown = self.world.find_hits(
            [
                Ray(*line),
                Ray(*line, pierce=True),
                Ray(*line, ignore=[self.hero, middle.id]),
                Ray(*line, groups=2),
                Ray(*line, pierce=True, length=5),
                Ray(*line, length=0),
                Ray(*line, pierce=True, when=Moment(1, 1, 0)),
                Ray((0.7, 1, -3), (0, 0, 1)),
                Ray((0.7, 1, -3), (0, 0, 1), radius=0.3),
                Overlap((0, 1, 1), 0.1),
                Overlap((0, 1, 1), 0.1, end=(0, 1, 4)),
                Ray(*line, when=5),
                Ray(*line, hitbox_groups=["tail"]),
            ]
        )
        a, b, c = self.hero.id, middle.id, last.id
        self.assertEqual(
            [sorted(hit.character for hit in hits) for hits in answers],
            [[a], [a, b, c], [c], [b], [a, b], [], [a], [], [a], [], [b, c]],
        )
        self.assertEqual((too_old.code, unknown.code), (Code.OUT_OF_RANGE, Code.NOT_FOUND))
        self.assertIn("tail", unknown.message)
        self.assertEqual(self.world.find_hits([]), [])

    def test_single_queries_have_those_filters_too(self):
        self.spawn_gauge((9, 0, 0))
        self.world.step()
        down = (9, 5, 0), (0, -1, 0)
        self.assertEqual([hit.hitbox for hit in self.world.raycast(*down)], ["lamp"])
        self.assertEqual([hit.hitbox for hit in self.world.raycast(*down, hitbox_groups=["low"])], ["crate"])
        hits = self.world.overlap((9, 5, 0), 0.1, end=(9, 0, 0), hitbox_groups=["high"])
        self.assertEqual([hit.hitbox for hit in hits], ["lamp"])
        self.assertEqual(self.world.raycast(*down, length=0), [])
        self.assertEqual(self.world.overlap((0, 1, 0), 1, ignore=np.array([self.hero.id])), [])

    def test_parts_are_located_now_and_in_the_past(self):
        self.hero.place((10, 0, 0), (0, 1, 0, 0), teleport=True)
        self.world.step()
        now = self.hero.locate(joints=["root"], sockets=["badge"], hitboxes=True)
        parts = [now.placement, now.joints["root"], now.sockets["badge"], *now.hitboxes]
        assert_allclose([part.position for part in parts], [(10, 0, 0), (10, 0, 0), (9, 2, -3), (10, 1, 0)], atol=1e-5)

        before, nobody = self.world.locate([Locate(self.hero, sockets=["badge"], when=0.1), Locate(99)])
        assert_allclose(before.sockets["badge"].position, (1, 2, 3), atol=1e-5)
        self.assertEqual((before.joints, before.hitboxes, nobody.code), ({}, [], Code.NOT_FOUND))
        self.assertRefused(Code.NOT_FOUND, "tail", self.hero.locate, joints=["tail"])

    def test_a_world_can_keep_no_history(self):
        world = self.open(history_seconds=0)
        self.run_ticks(9, world)
        self.assertRaises(posecast.Error, world.raycast, (0, 1, -3), (0, 0, 1), when=0.5)


class QueriesInProcess(Queries, support.InProcess):
    pass


class QueriesOnAServer(Queries, support.OnAServer):
    pass
