#include "posecast/stream/encoding/precision.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace posecast {
namespace {

// The largest error from quantizing a 3D vector, in quantization steps: half the diagonal of a unit cube.
constexpr double kHalfDiagonal = std::numbers::sqrt3 / 2;

// The extremes of one joint's local transform, over the rest pose and all the rig's clips.
struct JointRange {
  double offset = 0;       // The longest translation, in its parent's units.
  double scale = 0;        // The largest scale along any axis.
  double unevenness = 0;   // The largest difference between its scales on different axes.
  bool is_moved = false;   // Whether any clip changes its translation.
  bool is_scaled = false;  // Whether any clip changes its scale.
};

// The worst-case lengths, in metres, that determine how much a joint's quantization error is magnified.
struct JointSize {
  double unit = 0;    // The length of one unit of the joint's local space.
  double lever = 0;   // The distance to the furthest of its children, shell (see ShellOf), hitboxes and props.
  double reach = 0;   // The distance to the far end of its subtree.
  int roundings = 0;  // The most values that are quantized on any path from the joint down to a leaf.
};

// Measures each joint's JointRange, by scanning the rest pose and every key of the rig's clips.
std::vector<JointRange> RangesOf(const Rig& rig) {
  const Skeleton& skeleton = rig.skeleton();
  std::vector<JointRange> ranges(skeleton.size());
  const auto widen = [&](int joint, const Transform& local) {
    const glm::vec3& s = local.scale;
    JointRange& range = ranges[joint];
    range.offset = std::max<double>(range.offset, glm::length(local.translation));
    range.scale = std::max<double>({range.scale, std::abs(s.x), std::abs(s.y), std::abs(s.z)});
    range.unevenness = std::max<double>(range.unevenness, std::max({s.x, s.y, s.z}) - std::min({s.x, s.y, s.z}));
    range.is_moved |= local.translation != skeleton[joint].rest.translation;
    range.is_scaled |= s != skeleton[joint].rest.scale;
  };
  for (int joint = 0; joint < skeleton.size(); ++joint) widen(joint, skeleton[joint].rest);
  for (const RigClip& clip : rig.clips) {
    const int keyed = std::max(clip.keys->translations().joints, clip.keys->scales().joints);
    for (size_t key = 0; key < clip.keys->key_count(); ++key) {
      for (int joint = 0; joint < keyed; ++joint) widen(joint, clip.keys->Key(skeleton, key, joint));
    }
  }
  return ranges;
}

// Returns how many of a joint's values add quantization error: its rotation, plus its translation and its scale if
// those are animated.
int RoundingsOf(const JointRange& range) { return 1 + (range.is_moved ? 1 : 0) + (range.is_scaled ? 1 : 0); }

// Returns the radius of the *shell*, a sphere around each joint on which the error is bounded. The radius is 3 cm, or
// more for a rig that is much larger than a person.
double ShellOf(const Skeleton& skeleton) {
  std::vector<glm::mat4> model(skeleton.size());
  ToModelSpace(skeleton, skeleton.rest_pose(), model);
  double furthest = 0;
  for (const glm::mat4& joint : model) furthest = std::max<double>(furthest, glm::distance(joint[3], model.front()[3]));
  return std::max(0.03, furthest / 100);
}

// Computes each joint's JointSize from `ranges`, and from the rig's sockets and hitboxes.
std::vector<JointSize> SizesOf(const Rig& rig, const std::vector<JointRange>& ranges) {
  const Skeleton& skeleton = rig.skeleton();
  const double shell = ShellOf(skeleton);
  std::vector<JointSize> sizes(ranges.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    sizes[joint] = {(parent == kNoJoint ? 1 : sizes[parent].unit) * std::max(ranges[joint].scale, 1e-6), shell};
  }
  for (size_t i = 0; i < rig.info.sockets.size(); ++i) {
    JointSize& size = sizes[rig.info.sockets[i].joint];
    size.lever =
        std::max(size.lever, size.unit * glm::length(rig.info.sockets[i].offset.translation) + rig.socket_reaches[i]);
  }
  for (int joint = skeleton.size() - 1; joint >= 0; --joint) {
    JointSize& size = sizes[joint];
    size.reach = std::max(size.reach, size.lever);
    size.roundings += RoundingsOf(ranges[joint]);
    if (skeleton[joint].parent == kNoJoint) continue;
    JointSize& parent = sizes[skeleton[joint].parent];
    const double bone = parent.unit * ranges[joint].offset;
    parent = {parent.unit, std::max(parent.lever, bone), std::max(parent.reach, bone + size.reach),
              std::max(parent.roundings, size.roundings)};
  }
  // Hitboxes count towards `lever` but not `reach`, so that a coarse tier can still drop a joint that has one.
  for (const Hitbox& hitbox : rig.info.hitboxes) {
    JointSize& size = sizes[hitbox.joint];
    size.lever = std::max(size.lever, size.unit * (glm::length(hitbox.offset.translation) +
                                                   glm::length(hitbox.half_extents) + hitbox.radius));
  }
  return sizes;
}

// Returns the quantization step for a rotation's Rodrigues parameters that keeps its error within `radians`. The step
// is clamped, since floats cannot resolve steps below the lower limit.
float RotationStep(double radians) { return static_cast<float>(std::clamp(radians / (4 * kHalfDiagonal), 1e-7, 0.25)); }

// Returns the furthest that each morph target moves any vertex at a weight of 1, in metres.
std::vector<double> MorphReaches(const Rig& rig) {
  std::vector<double> reaches(rig.skeleton().morphs().size());
  if (reaches.empty()) return reaches;
  std::vector<glm::mat4> model(rig.skeleton().size());
  ToModelSpace(rig.skeleton(), rig.skeleton().rest_pose(), model);
  for (const MeshPart& part : rig.mesh.parts) {
    for (const MorphShape& shape : part.shapes) {
      for (const MorphShape::Offset& offset : shape.offsets) {
        const auto& [joint, inverse_bind] = rig.info.bindings[part.vertices[offset.vertex].bindings[0]];
        const glm::vec4 moved = inverse_bind * glm::vec4(offset.position, 0);
        reaches[shape.morph] =
            std::max<double>(reaches[shape.morph], glm::length(joint == kNoJoint ? moved : model[joint] * moved));
      }
    }
  }
  return reaches;
}

}  // namespace

int SizeClassOf(float scale) {
  int size_class = 0;
  while (AtOwnSize({.error = scale}, size_class).error > 1) ++size_class;
  return size_class;
}

Tier AtOwnSize(Tier tier, int size_class) {
  for (; size_class > 0; --size_class) {
    tier.error /= std::numbers::sqrt2;
    tier.drop_below /= std::numbers::sqrt2;
  }
  return tier;
}

// The encoder makes each joint compensate for its parent's quantization error, so a rotation's error displaces only its
// own bone. A point's error is then at most the sum of the errors of the bones above it, and the tier's error is
// divided among those bones.
wire::Coding CodingFor(const Rig& rig, const Tier& tier) {
  const Skeleton& skeleton = rig.skeleton();
  const std::vector<JointRange> ranges = RangesOf(rig);
  const std::vector<JointSize> sizes = SizesOf(rig, ranges);
  const double longest = sizes.empty() ? 1 : std::ranges::max(sizes, {}, &JointSize::reach).reach;
  wire::Coding coding{
      .every = tier.every, .position_step = tier.error / 2, .facing_step = RotationStep(tier.error / 2 / longest)};
  coding.SetJoints(skeleton.size());

  std::vector<double> error_left(ranges.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    const JointRange& range = ranges[joint];
    const JointSize& size = sizes[joint];
    // Three percent of the error is left for the rounding of floats.
    const double allowed = parent == kNoJoint ? 0.97 * tier.error : error_left[parent];
    const double share = allowed / size.roundings;
    error_left[joint] = allowed - share * RoundingsOf(range);
    if (size.reach < tier.drop_below && parent != kNoJoint) continue;

    // Under non-uniform scale, children cannot fully compensate for this joint's rotation error.
    const double scale = std::max(range.scale, 1e-6);
    const double lever = size.lever + size.reach * range.unevenness / scale;
    // A part that no clip changes gets no share of the error. Its step is fine enough to need none if a graph changes
    // it.
    const auto share_if = [&](bool is_animated) { return is_animated ? share : tier.error / 64; };
    coding.rotation_steps[joint] = RotationStep(std::min(share / lever, tier.error / 0.06));
    coding.translation_steps[joint] =
        static_cast<float>(share_if(range.is_moved) / (kHalfDiagonal * (parent == kNoJoint ? 1 : sizes[parent].unit)));
    coding.scale_steps[joint] = static_cast<float>(2 * share_if(range.is_scaled) * scale / size.reach);
  }
  // The step is never coarser than this, since a game may read a weight as well as draw it.
  constexpr double kCoarsestMorphStep = 1.0 / 128;
  // At full detail every weight is sent, even that of a target which moves nothing in the server's mesh.
  const double least_reach = std::max(tier.drop_below, tier.error > Tier().error ? tier.error : 0);
  for (const double reach : MorphReaches(rig))
    coding.morph_steps.push_back(
        reach < least_reach ? 0 : static_cast<float>(std::clamp(tier.error / reach, 1e-5, kCoarsestMorphStep)));
  return coding;
}

}  // namespace posecast
