"""Other rigs, scale, parts and morph targets."""

import numpy as np
import support
from numpy.testing import assert_allclose
from posecast import Code


class Bodies(support.OnAServer):
    def test_a_graph_is_spawned_on_another_rig_and_at_another_size(self):
        dwarf = self.world.spawn("mannequin", rig="dwarf", scale=2)
        self.world.step()
        self.assertEqual((dwarf.state().rig, dwarf.state().scale), ("dwarf", 2))
        dwarf.change_graph("mannequin", rig="mannequin")
        self.world.step()
        self.assertEqual(dwarf.state().rig, "mannequin")
        self.assertRefused(Code.INVALID_ARGUMENT, "scale", self.world.spawn, "mannequin", scale=-1)
        self.assertRaises(ValueError, self.world.spawn, "mannequin", scale=0)

    def test_a_client_sees_the_scale_the_parts_and_the_weights(self):
        dwarf, stream = self.world.spawn("probe_wink"), self.subscribe()
        dwarf.set_float("blink", 0.5)
        dwarf.set_scale(3)
        dwarf.show_part("mannequin", False)
        seen = stream.wait(self.world.step().tick).characters[dwarf.id]
        self.assertEqual((seen.scale, seen.facts().hidden_parts), (3, ["mannequin"]))
        self.assertEqual((seen.rig().morphs, seen.rig().parts), ({"blink": 0}, ["mannequin"]))
        assert_allclose([seen.facts().morphs["blink"], dwarf.state().morphs["blink"]], 0.5, atol=1 / 256)
        assert_allclose(seen.pose().local[0, 7:], 3, atol=1e-3)


class Shapes(support.InProcess):
    def test_a_blink_flattens_the_eyes(self):
        dwarf = self.world.spawn("probe_wink")
        self.world.step()
        part, shape = next((part, shape) for part in self.world.mesh(dwarf).parts for shape in part.shapes)
        open_eyes = part.positions[shape.vertices]
        shut_eyes = open_eyes + shape.influence_at(1) * shape.positions
        assert_allclose(np.ptp(shut_eyes[:, 1]) / np.ptp(open_eyes[:, 1]), 0.12, atol=0.01)
