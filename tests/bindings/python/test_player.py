"""A player that is served by a relay, and the rules for what it sees."""

import random
import time

import posecast
import support
from numpy.testing import assert_allclose
from posecast import Action, Axes, Code, Phase


class Relayed:
    def join(self, subscriber="ann", **options):
        player = self.enterContext(posecast.Player(self.name, **options))
        return support.Netcode(player, self.enterContext(self.world.open_relay(subscriber)))

    def next_frame(self, netcode):
        """Runs a tick, and returns its frame. The world is stepped, so each frame must be acknowledged in between."""
        netcode.carry()
        return netcode.frame(self.world.step().tick)

    def test_datagrams_may_be_lost(self):
        player = self.enterContext(posecast.Player(self.name, datagrams=True))
        relay = self.enterContext(self.world.open_relay("ann", datagrams=True))
        dice = random.Random(1)

        def carry():
            player.set_time(time.monotonic())
            player.poll()
            for sender, receiver in (player, relay), (relay, player):
                while datagram := sender.take_message():
                    self.assertLessEqual(len(datagram), 1200)
                    if dice.random() > 0.3:
                        receiver.receive(datagram)
            return player.skip_to_tick(tick) or player.check()

        tick = self.world.step().tick
        self.assertIn(self.hero.id, support.until(carry).characters)

    def test_each_encoding_shows_what_the_world_has(self):
        self.hero.attach("held", "probe_held")
        self.hero.place((1, 0, 2))
        self.run_ticks(3)
        for encoding in "poses", "plain", "recipes":
            with self.subTest(encoding):
                seen = self.next_frame(self.join(encoding=encoding)).characters[self.hero.id]
                rig, wanted = seen.rig(), self.hero.locate(joints=["hand_r"], sockets=["badge"])
                hand = seen.pose().joint_matrices[rig.joints.index("hand_r"), :3, 3] + seen.placement.position
                assert_allclose(hand, wanted.joints["hand_r"].position, atol=2e-3)
                assert_allclose(seen.socket("badge").position, wanted.sockets["badge"].position, atol=5e-3)
                self.assertEqual((seen.game_id, seen.rig_id, seen.is_predicted), (77, rig.id, False))
                self.assertEqual(rig.name, "probe")
        self.assertRefused(Code.NOT_FOUND, "hat", seen.socket, "hat")

    def test_windows_are_open_between_their_events(self):
        netcode = self.join(axes=Axes.UNREAL)
        self.next_frame(netcode)
        self.hero.play("march")
        frames = [self.next_frame(netcode) for _ in range(6)]
        self.assertEqual([len(frame.windows) for frame in frames], [0, 0, 0, 1, 1, 0])
        [begin], [window] = frames[3].events, frames[4].windows
        self.assertEqual((window.begin, begin.phase, begin.is_view_change), (begin, Phase.BEGIN, False))
        self.assertAlmostEqual(window.seconds, 0.15, places=2)
        assert_allclose(frames[-1].characters[self.hero.id].placement.position, (120, 0, 0), atol=0.2)

    def test_facts_have_only_what_the_world_exposes(self):
        self.world = self.open(exposed_parameters=["speed"], exposed_curves=["level"], tiers=[posecast.Tier(0.001)])
        self.world.add_graph("gauge", support.GAUGE)
        horse, gauge = self.world.spawn("probe"), self.world.spawn("gauge", parameters={"speed": 2, "secret": 7})
        gauge.send({"follow": {"parent": horse, "socket": "badge"}})
        self.run_ticks(3)
        # This would be in tier 2 if the world had one.
        seen = self.next_frame(self.join(centre=(99, 0, 0))).characters[gauge.id]
        facts = seen.facts()
        self.assertEqual((facts.states, facts.parameters), ({"main": "filling"}, {"speed": 2}))
        self.assertEqual((facts.body_groups, facts.parent_socket), ({"hat": 2}, "badge"))
        self.assertAlmostEqual(facts.curves["level"], 0.3, places=3)
        self.assertEqual((seen.parent, seen.tier), (horse.id, 0))

    def test_a_mesh_comes_through_the_relay(self):
        netcode = self.join()
        seen = self.next_frame(netcode).characters[self.hero.id]
        self.assertIsNone(seen.mesh())
        self.assertAlmostEqual(
            max(part.positions[:, 1].max() for part in netcode.until(seen.mesh).parts), 1.8, delta=0.1
        )

    def test_a_rule_goes_by_the_relays_name_and_not_the_players(self):
        def seen_with(**rule):
            self.world.set_view("ann", **rule)
            return list(self.next_frame(self.join("ann", name="bob")).characters)

        far = self.world.spawn("probe", (50, 0, 0))
        self.assertEqual(seen_with(hidden=[self.hero]), [far.id])
        self.assertEqual(seen_with(only=[self.hero]), [self.hero.id])
        self.assertEqual(seen_with(only=[]), [])
        self.assertEqual(seen_with(interest=posecast.Interest(around=far, radius=5)), [far.id])
        self.world.set_view("", only=[self.hero])
        self.assertEqual(seen_with(), [self.hero.id, far.id])
        self.world.remove_view("ann")
        self.assertEqual(list(self.next_frame(self.join()).characters), [self.hero.id])

    def test_a_hidden_character_leaves_and_its_windows_end(self):
        self.hero.play("march")
        self.run_ticks(3)
        netcode = self.join()
        self.next_frame(netcode)
        self.world.set_view("ann", hidden=[self.hero])
        frame = self.next_frame(netcode)
        self.assertEqual(frame.left, [self.hero.id])
        self.assertEqual([(event.phase, event.is_view_change) for event in frame.events], [(Phase.END, True)])

    def test_a_player_resumes_on_a_new_relay_with_no_event_lost(self):
        netcode = self.join()
        player = netcode.player
        self.assertEqual([player.poll(), player.poll()], [Action.CONNECT, Action.NONE])
        self.next_frame(netcode)
        netcode.relay.close()
        player.disconnected("the cable was pulled")
        self.assertFalse(player.statistics().is_connected)
        self.hero.play("march")
        self.run_ticks(5)
        player.set_time(1)
        self.assertEqual(player.poll(), Action.CLOSE)
        player.set_time(2)
        self.assertEqual(player.poll(), Action.CONNECT)
        frame = self.next_frame(support.Netcode(player, self.world.open_relay("ann")))
        self.assertEqual([event.name for event in frame.events], ["beat", "guard", "guard"])
        self.assertEqual(player.statistics().reconnections, 1)

    def test_an_ejected_player_is_told_why(self):
        netcode = self.join()
        self.next_frame(netcode)
        self.world.eject("ann", "no running")
        self.assertRefused(Code.PERMISSION_DENIED, "no running", netcode.frame, 99)

    def test_a_bad_message_ends_the_stream(self):
        netcode = self.join()
        self.next_frame(netcode)
        netcode.relay.receive(bytearray(b"\xff\xff"))
        self.assertRefused(Code.INVALID_ARGUMENT, "SubscribeRequest", netcode.frame, 99)
        netcode = self.join()
        self.next_frame(netcode)
        netcode.player.receive(b"\xff\xff")
        self.assertRaises(posecast.Error, netcode.player.check)
        self.assertRaises(TypeError, netcode.player.receive, "text")

    def test_a_relay_is_closed_by_itself_or_with_its_world(self):
        first, second = self.world.open_relay("ann"), self.world.open_relay("bob")
        first.close()
        self.assertRaisesRegex(ValueError, "Relay is closed", first.take_message)
        self.assertIsNone(second.take_message())
        self.world.close()
        self.assertRaisesRegex(ValueError, "World is closed", second.take_message)
        second.close()


class RelayedInProcess(Relayed, support.InProcess):
    pass


class RelayedOnAServer(Relayed, support.OnAServer):
    pass
