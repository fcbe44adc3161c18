"""Watching a server's world over gRPC."""

import math
import os
import tempfile

import posecast
import support
from numpy.testing import assert_allclose
from posecast import Axes, Code, Phase


class Streams(support.OnAServer):
    def test_frames_come_with_every_event_until_the_world_ends(self):
        stream = self.subscribe(axes=Axes.UNREAL)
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
        frames = iter(self.subscribe())
        self.assertEqual([event.phase for event in next(frames).events], [Phase.BEGIN])
        self.world.delete()
        self.assertEqual([event.phase for event in next(frames).events], [Phase.END])
        self.assertRaises(posecast.Error, next, frames)

    def test_a_stream_sees_only_its_interest(self):
        far = self.world.spawn("probe", (50, 0, 0))
        self.world.step()
        with self.subscribe(centre=(-50, 0, 0), radius=5, axes=Axes.UNITY) as stream:
            self.assertEqual(list(stream.wait().characters), [far.id])
            self.assertRaisesRegex(posecast.Error, "radius", stream.set_interest, radius=-1)
            self.assertRaisesRegex(posecast.Error, "budget", stream.set_interest, bytes_per_second=5)
            self.assertEqual(list(stream.wait(self.world.step().tick).characters), [far.id])

    def test_an_interest_lists_characters_and_chooses_tiers(self):
        near, far = self.world.spawn("probe", (3, 0, 0)), self.world.spawn("probe", (8, 0, 0))
        tick = self.world.step().tick

        def tiers(**interest):
            return {each.id: each.tier for each in self.subscribe(**interest).wait(tick).characters.values()}

        self.assertEqual(tiers(characters=[]), {})
        self.assertEqual(tiers(characters=[far], finest_tier=2), {far.id: 2})
        self.assertEqual(tiers(around=self.hero, tier_distances=(2, 5)), {self.hero.id: 0, near.id: 1, far.id: 2})
        stream = self.subscribe()
        stream.set_interest(characters=[near.id])
        support.until(lambda: list(stream.wait(self.world.step().tick).characters) == [near.id])

    def test_a_reconnection_loses_no_event_and_is_counted(self):
        stream = self.subscribe()
        stream.wait()
        stream.reconnect()
        self.hero.play("march")
        frame = stream.wait(self.run_ticks(6)[-1].tick)
        self.assertEqual([event.name for event in frame.events], ["beat", "guard", "guard"])
        statistics = stream.statistics()
        self.assertEqual((statistics.reconnections, statistics.events, statistics.is_connected), (1, 3, True))
        self.assertGreater(statistics.bytes, statistics.frames)

    def test_playback_keeps_to_its_options(self):
        stream = self.subscribe(playback=posecast.Playback(min_delay_seconds=0.4))
        stream.advance(0)
        self.assertEqual(stream.statistics().delay_seconds, 0.4)
        stream = self.subscribe(playback=posecast.Playback(max_delay_seconds=0))
        stream.advance(0)
        # The delay is never less than the time between two frames, and by default it has a margin on top.
        self.assertAlmostEqual(stream.statistics().delay_seconds, 0.1)
        self.assertRaisesRegex(
            ValueError, "0 or more", self.subscribe, playback=posecast.Playback(reconnect_seconds=-1)
        )

    def test_clips_are_kept_in_the_cache(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.hero.play("march")
        tick = self.world.step().tick

        def downloaded():
            stream = self.subscribe(encoding="recipes", clip_cache=folder)
            stream.wait(tick)
            return stream.statistics().clip_bytes

        self.assertGreater(downloaded(), 0)
        self.assertTrue(os.listdir(folder))
        self.assertEqual(downloaded(), 0)

    def test_a_rule_goes_by_the_streams_name(self):
        other = self.world.spawn("probe")
        self.world.set_view("ann", hidden=[self.hero])
        tick = self.world.step().tick
        self.assertEqual(list(self.subscribe(name="ann").wait(tick).characters), [other.id])
        self.assertEqual(len(self.subscribe(name="bob").wait(tick).characters), 2)
