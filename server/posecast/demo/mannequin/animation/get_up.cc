#include "posecast/demo/mannequin/animation/get_up.h"

#include <algorithm>
#include <utility>

#include "posecast/demo/mannequin/animation/controls.h"
#include "posecast/demo/mannequin/animation/curve.h"

namespace posecast::mannequin {
namespace {

constexpr float kGetUpSeconds = 2;

// Sits up, draws the feet in, and pushes off the hands into a squat.
Pose GetUpFromBackAt(float t) {
  Controls c = Stance();
  c.hips.y += Curve(t, {{0.8f, -0.85f}, {1.25f, -0.56f}, {kGetUpSeconds, 0}});
  c.hips.z += Curve(t, {{0.8f, -0.46f}, {1.25f, -0.2f}, {kGetUpSeconds, 0}});
  c.hips_turn.x = Curve(t, {{0.15f, -90}, {0.75f, -42}, {1.3f, 36}, {kGetUpSeconds, 0}});
  c.torso_turn.x = Curve(t, {{0.1f, 0}, {0.6f, 34}, {1.3f, 26}, {kGetUpSeconds, 0}});
  c.head_turn.x = Curve(t, {{0, 6}, {0.35f, 34}, {0.8f, 8}, {1.3f, -32}, {kGetUpSeconds, 0}});
  for (const Side side : kSides) {
    const float own_t = side == kLeft ? t : t - 0.15f;
    c.feet[side].position.z = Curve(own_t, {{0.2f, 0.4f}, {0.65f, 0}});
    c.feet[side].pitch = Curve(own_t, {{0.2f, -55}, {0.65f, 0}});
    ArmControl& arm = c.arms[side];
    arm.swing += Curve(t, {{0.9f, 0}, {1.35f, 74}, {kGetUpSeconds, 0}});
    arm.spread += Curve(t, {{0, 16}, {1, 34}, {kGetUpSeconds, 0}});
    arm.elbow += Curve(t, {{0.1f, 0}, {0.3f, 50}, {1.1f, 60}, {kGetUpSeconds, 0}});
    arm.fist *= Curve(t, {{1, 0}, {1.3f, 1}});
  }
  Pose pose = Solve(c);
  PressPalms(pose, {0.33f, 0, -0.62f}, Curve(t, {{0.1f, 0}, {0.45f, 1}, {0.88f, 1}, {1.2f, 0}}));
  return pose;
}

// Pushes the chest up, brings the feet under the hips one after the other, and stands.
Pose GetUpFromFrontAt(float t) {
  Controls c = Stance();
  c.hips.y += Curve(t, {{0.15f, -0.84f}, {0.7f, -0.5f}, {1.2f, -0.42f}, {kGetUpSeconds, 0}});
  c.hips.z += Curve(t, {{0.25f, 0.2f}, {0.75f, -0.02f}, {1.25f, -0.14f}, {kGetUpSeconds, 0}});
  c.hips_turn.x = Curve(t, {{0.15f, 90}, {0.45f, 76}, {1, 76}, {1.4f, 44}, {kGetUpSeconds, 0}});
  c.torso_turn.x = Curve(t, {{0.1f, 0}, {0.4f, -10}, {1, 16}, {kGetUpSeconds, 0}});
  c.head_turn.x = Curve(t, {{0, -8}, {0.5f, -42}, {1.3f, -36}, {kGetUpSeconds, 0}});
  for (const Side side : kSides) {
    const float own_t = side == kLeft ? t : t - 0.3f;
    c.feet[side].position.z = Curve(own_t, {{0.6f, -0.82f}, {0.95f, 0}});
    c.feet[side].position.y = Curve(own_t, {{0.6f, 0}, {0.77f, 0.07f}, {0.95f, 0}});
    c.feet[side].pitch = Curve(own_t, {{0.6f, 78}, {1, 0}});
    ArmControl& arm = c.arms[side];
    arm.swing += Curve(t, {{1, 80}, {kGetUpSeconds, 0}});
    arm.fist *= Curve(t, {{1.1f, 0}, {1.4f, 1}});
  }
  Pose pose = Solve(c);
  PressPalms(pose, {0.33f, 0, 0.5f}, Curve(t, {{1, 1}, {1.35f, 0}}));
  return pose;
}

// Bakes a clip, with the hips raised wherever `body` would dip into the ground.
Clip BakeAboveGround(std::string name, const Mesh& body, Pose (*pose_at)(float)) {
  return Bake(std::move(name), kGetUpSeconds, [&](float t) {
    Pose pose = pose_at(t);
    if (t < kGetUpSeconds - 0.1f) pose[kHips].translation.y -= std::min(LowestPoint(body, pose), 0.0f);
    return pose;
  });
}

}  // namespace

Clip GetUpFromBack(const Mesh& body) { return BakeAboveGround("GetUpFromBack", body, GetUpFromBackAt); }

Clip GetUpFromFront(const Mesh& body) { return BakeAboveGround("GetUpFromFront", body, GetUpFromFrontAt); }

}  // namespace posecast::mannequin
