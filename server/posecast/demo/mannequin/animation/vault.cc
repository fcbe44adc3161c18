#include "posecast/demo/mannequin/animation/vault.h"

#include "posecast/demo/mannequin/animation/controls.h"
#include "posecast/demo/mannequin/animation/curve.h"

namespace posecast::mannequin {
namespace {

constexpr float kVaultDistance = 2.2f;
constexpr glm::vec3 kLedge(0, 1.2f, 1.1f);

// Returns the pose `t` seconds into the vault. The hands are on the ledge from 0.5 to 0.7 s, and the knees then pass
// between the arms.
Pose VaultAt(float t) {
  Controls c = Stance();
  c.travel = Curve(t, {{0, 0}, {0.25f, 0.15f}, {0.5f, 0.55f}, {0.8f, 1.15f}, {1.15f, 1.95f}, {1.6f, kVaultDistance}});
  c.hips.z += c.travel;
  c.hips.y += Curve(t, {{0, 0},
                        {0.2f, -0.24f},
                        {0.35f, 0.04f},
                        {0.5f, 0.42f},
                        {0.72f, 0.78f},
                        {0.9f, 0.68f},
                        {1.15f, -0.05f},
                        {1.28f, -0.3f},
                        {1.6f, 0}});
  c.hips_turn.x =
      Curve(t, {{0, 0}, {0.2f, 32}, {0.38f, 28}, {0.66f, 72}, {0.9f, 22}, {1.1f, 10}, {1.3f, 32}, {1.6f, 0}});
  c.torso_turn.x = Curve(t, {{0, 0}, {0.2f, 14}, {0.38f, 8}, {0.7f, 30}, {1, 12}, {1.3f, 18}, {1.6f, 0}});
  c.head_turn.x = -0.6f * (c.hips_turn.x + c.torso_turn.x);
  for (const Side side : kSides) {
    FootControl& foot = c.feet[side];
    foot.position.y = Curve(t, {{0.33f, 0}, {0.5f, 0.55f}, {0.68f, 1.24f}, {0.86f, 1.24f}, {1, 0.65f}, {1.15f, 0}});
    foot.position.z = Curve(t, {{0.33f, 0}, {0.5f, 0.15f}, {0.68f, 0.62f}, {0.86f, 1.42f}, {1.15f, kVaultDistance}});
    foot.pitch = Curve(t, {{0.2f, 0}, {0.36f, 52}, {0.66f, 60}, {0.9f, 5}, {1.1f, 24}, {1.2f, 0}});
    ArmControl& arm = c.arms[side];
    arm.swing += Curve(t, {{0, 0}, {0.16f, -24}, {0.42f, 108}, {0.8f, 40}, {1.05f, 34}, {1.3f, 52}, {1.6f, 0}});
    arm.spread += Curve(t, {{0.7f, 0}, {1, 42}, {1.6f, 0}});
    arm.elbow += Curve(t, {{0, 0}, {0.35f, 34}, {0.8f, 6}, {1.3f, 30}, {1.6f, 0}});
    arm.fist *= Curve(t, {{0.2f, 1}, {0.4f, 0}, {0.8f, 0}, {1, 1}});
  }
  Pose pose = Solve(c);
  PressPalms(pose, kLedge + glm::vec3(0.3f, 0, -0.06f), Curve(t, {{0.34f, 0}, {0.5f, 1}, {0.7f, 1}, {0.84f, 0}}));
  return pose;
}

}  // namespace

Clip Vault() { return Bake("Vault", 1.6f, VaultAt); }

}  // namespace posecast::mannequin
