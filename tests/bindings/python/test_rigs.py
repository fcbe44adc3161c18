"""Rigs, poses, meshes and bound skeletons as NumPy arrays."""

import numpy as np
import posecast
import support
from numpy.testing import assert_allclose, assert_array_equal
from posecast import Code


class Arrays(support.InProcess):
    def test_poses_are_arrays_whose_matrices_are_their_chains(self):
        rig, pose = self.world.rig(self.hero), self.world.pose(self.hero)
        assert_allclose(pose.local, rig.rest, atol=1e-4)
        for joint, parent in enumerate(rig.parents):
            above = pose.joint_matrices[parent] if parent >= 0 else np.eye(4)
            assert_allclose(pose.joint_matrices[joint, :, 3], above @ [*pose.local[joint, :3], 1], atol=1e-5)
        assert_allclose(pose.skinning_matrices, np.broadcast_to(np.eye(4), pose.skinning_matrices.shape), atol=1e-3)
        assert_allclose(rig.sockets["badge"].offset[:3], (1, 2, 3))

    def test_a_rig_has_its_hitboxes(self):
        self.world.add_graph("gauge", support.GAUGE)
        gauge = self.world.spawn("gauge")
        self.world.step()
        rig = self.world.rig(gauge)
        self.assertEqual((rig.name, self.world.rig(self.hero).name), ("probe_gauge", "probe"))
        crate, lamp = rig.hitboxes["crate"], rig.hitboxes["lamp"]
        self.assertEqual((crate.group, rig.joints[crate.joint]), ("low", "root"))
        assert_allclose(
            [*crate.offset[:3], *crate.half_extents, crate.radius], (0, 0.5, 0, 0.5, 0.2, 0.1, 0), atol=1e-6
        )
        assert_allclose([*lamp.half_extents, lamp.radius], (0, 0, 0, 0.25))

    def test_a_skinning_matrix_is_its_joints_times_its_inverse_bind(self):
        self.hero.play("march")
        self.run_ticks(3)
        rig, pose = self.world.rig(self.hero), self.world.pose(self.hero)
        assert_allclose(pose.joint_matrices[rig.binding_joints] @ rig.inverse_binds, pose.skinning_matrices, atol=1e-5)

    def test_a_mesh_is_a_standing_person_whose_faces_agree_with_its_normals(self):
        parts = self.world.mesh(self.hero).parts
        heights = np.concatenate([part.positions[:, 1] for part in parts])
        assert_allclose([heights.min(), heights.max()], (0, 1.8), atol=0.1)
        for part in parts:
            assert_allclose(part.weights.sum(axis=1), 1, atol=1e-2)
            self.assertLess(part.bindings.max(), len(self.world.rig(self.hero).binding_joints))
            self.assertEqual(part.texture_coordinates.shape, (len(part.positions), 2))
            a, b, c = part.positions[part.triangles.T]
            facing = np.sum(np.cross(b - a, c - a) * part.normals[part.triangles[:, 0]], axis=1)
            self.assertGreater(np.mean(facing > 0), 0.9)


class Streamed(support.OnAServer):
    def setUp(self):
        super().setUp()
        self.hero.attach("held", "probe_held")
        self.stream = self.subscribe(encoding="plain")
        self.seen = self.stream.wait(self.run_ticks(3)[-1].tick).characters[self.hero.id]

    def test_a_mesh_downloads_as_the_world_has_it(self):
        downloaded = support.until(self.seen.mesh)
        with posecast.World(support.ASSETS) as world:
            hero = world.spawn("probe")
            world.step()
            own = world.mesh(hero)
        self.assertEqual(downloaded.textures, own.textures)
        for part, wanted in zip(downloaded.parts, own.parts, strict=True):
            assert_array_equal(part.triangles, wanted.triangles)
            assert_allclose(part.positions, wanted.positions, atol=1e-4)

    def test_a_bound_skeleton_is_posed_in_its_own_order_and_unit(self):
        # The engine's joints are reversed, prefixed and in centimetres, under an armature of scale 0.01. One is extra.
        rig = self.seen.rig()
        last = len(rig.joints) - 1
        names = [f"rig:{name}" for name in reversed(rig.joints)] + ["rig:antenna"]
        parents = [last - parent if parent >= 0 else -1 for parent in reversed(rig.parents)] + [0]
        to_centimetres = [100] * 3 + [1] * 7
        antenna = (0, 7, 0, 0, 0, 0, 1, 1, 1, 1)
        rest = [*rig.rest[::-1] * to_centimetres, antenna]
        armature = (0, 0, 0, 0, 0, 0, 1, 0.01, 0.01, 0.01)
        skeleton = self.stream.bind_skeleton(self.hero, names, parents, rest, root_parent=armature)

        self.assertEqual(skeleton.rig_joints, [*range(last, -1, -1), -1])
        self.assertEqual((skeleton.unmatched, skeleton.misplaced, skeleton.missing), ([last + 1], [], []))
        self.assertIn("antenna", skeleton.mismatches)
        local, wanted = skeleton.pose(self.seen), np.array([*self.seen.pose().local[::-1] * to_centimetres, antenna])
        self.assertGreater(np.abs(wanted - rest).max(), 0.1)
        # A quaternion and its negative are the same rotation.
        local[:, 3:7] *= np.sign(np.sum(local[:, 3:7] * wanted[:, 3:7], axis=1, keepdims=True))
        assert_allclose(local, wanted, atol=2e-3)

        skeleton.unbind()
        self.assertRefused(Code.NOT_FOUND, "no skeleton", skeleton.pose, self.seen)

    def test_a_skeleton_that_cannot_be_bound_or_posed_says_why(self):
        rig, bind = self.seen.rig(), self.stream.bind_skeleton
        self.assertRaisesRegex(ValueError, "1 parents", bind, self.hero, rig.joints, [-1], rig.rest)
        self.assertRaisesRegex(ValueError, "10 numbers", bind, self.hero, rig.joints, rig.parents, rig.rest[:, :7])
        self.assertRaisesRegex(ValueError, "32 bits", bind, self.hero, ["root"], [2**32 - 1], rig.rest[:1])
        self.assertRaisesRegex(posecast.Error, "match", bind, self.hero, ["wheel"], [-1], rig.rest[:1])
        skeleton = bind(self.seen, rig.joints, rig.parents, rig.rest)
        other = self.subscribe().wait().characters[self.hero.id]
        self.assertRaisesRegex(ValueError, "another stream", skeleton.pose, other)
        self.stream.advance(0)
        self.assertRaisesRegex(ValueError, "earlier frame", skeleton.pose, self.seen)
