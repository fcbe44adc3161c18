#include "posecast/graph/arcs/opposed_joints.h"

#include <algorithm>
#include <atomic>
#include <numbers>
#include <optional>
#include <vector>

#include "posecast/base/per_thread.h"
#include "posecast/graph/arcs/joint_rotations.h"
#include "posecast/rig/clip_extent.h"

namespace posecast::graph {
namespace {

// A bound on a set of rotations: all those within the angle `radius` of the quaternion `centre`.
using Cone = ClipExtent::Cone;

// kNoTurn contains only the identity, and kAnyTurn contains every rotation.
constexpr Cone kNoTurn{{1, 0, 0, 0}, 0};
constexpr Cone kAnyTurn{{1, 0, 0, 0}, std::numbers::pi / 2};

// Returns a cone that holds every product of a rotation from `a` and one from `b`.
Cone Product(const Cone& a, const Cone& b) { return {a.centre * b.centre, a.radius + b.radius}; }
Cone Inverse(const Cone& cone) { return {glm::conjugate(cone.centre), cone.radius}; }

// Finds a recipe's opposed joints by running it on bounds instead of rotations. Each pose on its stack has a cone for
// each joint, which bounds every rotation that the joint can have there. The constructor does all the work.
class ConeStack {
 public:
  ConeStack(const Recipe& recipe, const Skeleton& skeleton, std::vector<Cone>& storage)
      : recipe_(recipe), skeleton_(skeleton), cones_(storage) {
    cones_.clear();
    for (const Operation& operation : recipe.operations) Run(operation);
  }

  const JointSet& opposed() const { return opposed_; }

 private:
  // Returns a joint's cone on the stack. `depth` is 0 for the pose on top.
  Cone& At(size_t depth, int joint) { return cones_[cones_.size() - (depth + 1) * skeleton_.size() + joint]; }

  void Run(const Operation& operation) {
    switch (operation.kind) {
      using enum Operation::Kind;
      case kRest:
        for (const Joint& joint : skeleton_.joints()) cones_.push_back({joint.rest.rotation, 0});
        return;
      case kSample:
        std::ranges::copy(recipe_.libraries[operation.library]->extents[operation.index]->cones,
                          std::back_inserter(cones_));
        return;
      case kMix:
      case kMixThree:
      case kAdd:
        for (int joint = 0; joint < skeleton_.size(); ++joint) Mix(operation, joint);
        cones_.resize(cones_.size() + operation.stack_change() * ptrdiff_t{skeleton_.size()});
        return;
      case kEnterModelSpace:
        return EnterModelSpace();
      case kLeaveModelSpace:
        return LeaveModelSpace();
      case kRotate:
        if (operation.value < 1) opposed_.Add(operation.index);
        At(0, operation.index) = kAnyTurn;
        return;
      case kSetRotations:
        for (const Operation* given = operation.arguments().data(); given != &operation; given += 3)
          At(0, given->index) = kAnyTurn;
        return;
      case kBlendMask:
      case kArgument:
      // The operation that follows reads these.
      case kTranslate:
      case kScale:
      case kResize:
      case kScaleMorph:
      case kAddMorph:
      // These turn no joint.
      case kTwoBoneIk:
      case kPole:
      case kPlaceFoot:
      case kLookAt:
      case kStride:
      case kLockFeet:
      case kAim:
        // RunJointRotations leaves these out too.
        return;
    }
  }

  // Returns a cone that bounds every mix of `a` and `b`. Adds `joint` to `opposed_` if they may be half a turn apart.
  Cone Between(const Cone& a, const Cone& b, int joint) {
    const glm::dquat other = WithSignOf(a.centre, b.centre);
    const double gap = AngleBetween(a.centre, other);
    if (gap + a.radius + b.radius >= kOpposedAngle) {
      opposed_.Add(joint);
      return kAnyTurn;
    }
    return std::ranges::min(
        {Cone{a.centre, std::max(a.radius, gap + b.radius)}, Cone{other, std::max(b.radius, gap + a.radius)},
         Cone{glm::normalize(a.centre + other), gap / 2 + std::max(a.radius, b.radius)}},
        {}, &Cone::radius);
  }

  // Bounds the mix of `under` and `over` on `joint`, allowing for the mask of `mix`. Returns one of the two if it has
  // all the weight, and otherwise calls Between.
  Cone BoundMaskedMix(const Cone& under, const Cone& over, const Operation& mix, int joint) {
    const Mask* mask = recipe_.mask(mix);
    const float weight = mask != nullptr ? (*mask)[joint] : 1;
    const Operation& before = (&mix)[-1];
    const bool is_blended = before.kind == Operation::Kind::kBlendMask && (*recipe_.mask(before))[joint] != weight;
    if (!is_blended && weight == 0) return under;
    return !is_blended && weight == 1 && mix.value >= 1 ? over : Between(under, over, joint);
  }

  // Applies a kMix, kMixThree or kAdd to one joint, and leaves the result in the lowest of the input poses.
  void Mix(const Operation& mix, int joint) {
    if (mix.extrapolates()) {
      // Both poses are from the same clips, and a joint overshoots by less than it moves in them.
      At(1, joint).radius *= 2;
    } else if (mix.kind == Operation::Kind::kMix) {
      At(1, joint) = BoundMaskedMix(At(1, joint), At(0, joint), mix, joint);
    } else if (mix.kind == Operation::Kind::kMixThree) {
      At(2, joint) = Between(Between(At(2, joint), At(1, joint), joint), At(0, joint), joint);
    } else {
      At(2, joint) =
          Product(At(2, joint), BoundMaskedMix(kNoTurn, Product(Inverse(At(0, joint)), At(1, joint)), mix, joint));
    }
  }

  // Converts the top pose to model space. As in the kernels, such a pose holds the inverse of each rotation.
  void EnterModelSpace() {
    for (int joint = 0; joint < skeleton_.size(); ++joint) {
      const int parent = skeleton_[joint].parent;
      At(0, joint) = Product(Inverse(At(0, joint)), parent != kNoJoint ? At(0, parent) : kNoTurn);
    }
  }

  void LeaveModelSpace() {
    for (int joint = skeleton_.size() - 1; joint >= 0; --joint) {
      const int parent = skeleton_[joint].parent;
      At(0, joint) = Product(parent != kNoJoint ? At(0, parent) : kNoTurn, Inverse(At(0, joint)));
    }
  }

  const Recipe& recipe_;
  const Skeleton& skeleton_;
  std::vector<Cone>& cones_;
  JointSet opposed_;
};

// Returns the cache key of a recipe: a hash of everything in it that ConeStack reads. If ConeStack is changed to read
// more, this must hash more.
uint64_t HashShape(const Recipe& recipe) {
  using enum Operation::Kind;
  uint64_t hash = recipe.libraries[0]->id;
  for (const Operation& operation : recipe.operations) {
    const auto& [kind, library, index, value] = operation;
    const bool is_full = (kind == kMix || kind == kAdd || kind == kRotate) && value >= 1;
    hash ^= (operation.uses_library() ? recipe.libraries[library]->id : 0) +
            (uint64_t{index} << 16 | static_cast<uint64_t>(kind) << 8 | (is_full ? 1 : 0));
    hash *= 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

// One entry of FindOpposedJoints's cache, keyed by the `shape` from HashShape. All threads share it without a lock: an
// entry that concurrent writes have torn fails its checksum, and is recomputed.
class CachedJoints {
 public:
  // Returns the cached joints, or nothing if the entry is for another `shape` or is torn.
  std::optional<JointSet> Read(uint64_t shape) const {
    const JointSet joints{{low_.load(kOrder), high_.load(kOrder)}};
    return check_.load(kOrder) == CheckOf(shape, joints) ? std::optional(joints) : std::nullopt;
  }

  void Write(uint64_t shape, const JointSet& joints) {
    low_.store(joints.words[0], kOrder);
    high_.store(joints.words[1], kOrder);
    check_.store(CheckOf(shape, joints), kOrder);
  }

 private:
  static constexpr std::memory_order kOrder = std::memory_order_relaxed;

  static uint64_t CheckOf(uint64_t shape, const JointSet& joints) {
    return shape ^ joints.words[0] ^ (joints.words[1] * 0x9e3779b97f4a7c15);
  }

  std::atomic<uint64_t> check_;
  std::atomic<uint64_t> low_;
  std::atomic<uint64_t> high_;
};

}  // namespace

JointSet FindOpposedJoints(const Recipe& recipe, const Skeleton& skeleton) {
  static std::array<CachedJoints, 65'536> cache;
  const uint64_t shape = HashShape(recipe);
  CachedJoints& entry = cache[shape % cache.size()];
  if (const std::optional<JointSet> known = entry.Read(shape)) return *known;

  static const PerThread<std::vector<Cone>> storage;
  const JointSet joints = ConeStack(recipe, skeleton, storage.Get()).opposed();
  entry.Write(shape, joints);
  return joints;
}

}  // namespace posecast::graph
