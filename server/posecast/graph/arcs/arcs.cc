#include "posecast/graph/arcs/arcs.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <tuple>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/graph/arcs/angles.h"
#include "posecast/graph/arcs/joint_rotations.h"
#include "posecast/pose/portable_math.h"
#include "posecast/rig/clip_extent.h"

namespace posecast::graph {
namespace {

// Angles here are between quaternions, so they are half of what a joint turns.

// An input that turns by more than 100 degrees in a tick has been cut to another pose, and its arc starts afresh.
constexpr double kCutAngle = glm::radians(50.0);
// Below this quaternion dot product, two inputs are within about 2 degrees of half a turn apart, or beyond it. Rounding
// could then make the kernels take either arc, so the mix is corrected.
constexpr double kShortArcCosine = 0.02;
// Below this dot product, two inputs are within 45 degrees of a whole turn apart. They look alike again, so the mix
// returns to the short arc.
constexpr double kWholeTurnCosine = -0.924;

// Returns the memory pool of all KeptArcs. It is never destroyed, since a character may outlive any static object.
std::pmr::memory_resource* ArcPool() {
  static auto* const pool = new std::pmr::synchronized_pool_resource({.largest_required_pool_block = 1 << 16});
  return pool;
}

// Returns the key by which arcs are sorted: the site, and then the joint.
auto KeyOf(const Arc& arc) { return std::tuple(arc.site, arc.joint); }

// Flips the sign of each quaternion in `mix` as needed to stay continuous with `last`, the previous tick's arc. A new
// input takes its sign from a continuing one. Returns the largest angle that an input has moved since `last`, or
// nothing if the arc cannot continue, because all inputs are new or one has jumped by more than kCutAngle.
std::optional<double> KeepSigns(const Arc& last, const MixInputs& inputs, JointMix& mix) {
  const auto last_inputs = std::span(last.inputs).first(last.count);
  std::array<bool, 3> is_new{};
  std::optional<glm::dquat> anchor;
  double turned = 0;
  for (size_t i = 0; i < mix.count; ++i) {
    const size_t index = std::ranges::find(last_inputs, inputs[i]) - last_inputs.begin();
    is_new[i] = index == last.count;
    if (is_new[i]) continue;
    const glm::dquat before = last.rotations[index];
    mix.rotations[i] = WithSignOf(before, mix.rotations[i]);
    turned = std::max(turned, AngleBetween(before, mix.rotations[i]));
    anchor = anchor.value_or(mix.rotations[i]);
  }
  if (!anchor || turned > kCutAngle) return std::nullopt;
  for (size_t i = 0; i < mix.count; ++i) {
    if (is_new[i]) mix.rotations[i] = WithSignOf(*anchor, mix.rotations[i]);
  }
  return turned;
}

// Returns the arc from before a reload whose inputs are nearest to the mix's, or null.
const Arc* FindReloadedArc(std::span<const Arc> arcs, const MixInputs& inputs, const JointMix& mix) {
  const Arc* nearest = nullptr;
  double least = kCutAngle;
  for (const Arc& arc : arcs) {
    if (arc.site.origin != MixSite::kReloaded || arc.joint != mix.joint) continue;
    JointMix signed_mix = mix;
    if (const double turned = KeepSigns(arc, inputs, signed_mix).value_or(least); turned < least) {
      least = turned;
      nearest = &arc;
    }
  }
  return nearest;
}

// Returns the fraction of the total weight, from 0 to 1, that has shifted between inputs from `last` to `mix`.
double WeightMoved(const Arc& last, const MixInputs& inputs, const JointMix& mix) {
  double kept = 0;
  for (size_t i = 0; i < mix.count; ++i) {
    for (size_t k = 0; k < last.count; ++k)
      kept += last.inputs[k] == inputs[i] ? std::min<double>(last.weights[k], mix.weights[i]) : 0;
  }
  return std::max(1 - kept, 0.0);
}

// Limits how fast a mix's result rotates. Returns `last_result` turned toward `wanted` by the angle `most_turned`, or
// nothing if `wanted` is within reach. The lag that is allowed shrinks to 0 as one input gets all the weight. This is
// needed because inputs nearly a whole turn apart sum to almost zero, and the direction of that sum is unstable.
std::optional<glm::dquat> LagBehind(const glm::dquat& wanted, const glm::dquat& last_result, double most_turned,
                                    const JointMix& mix) {
  const glm::dquat before = WithSignOf(wanted, last_result);
  const double distance = AngleBetween(wanted, before);
  const double most_lag = std::numbers::pi * (1 - std::ranges::max(std::span(mix.weights).first(mix.count)));
  const double lag = std::min(distance - most_turned, most_lag);
  if (lag < 1e-6) return std::nullopt;
  const auto [sine, cosine] = portable::SinCos(lag);
  return wanted * cosine + glm::normalize(before + wanted * -glm::dot(before, wanted)) * sine;
}

// Mixes one joint's rotations along the same arc as on the previous tick, and returns the result. `last` is that tick's
// arc, or null. Appends the joint's new arc to `arcs` if the next tick will need it.
glm::dquat FollowArc(const Arc* last, const MarkedMix& marked, JointMix mix, double seconds, std::vector<Arc>& arcs) {
  const std::optional<double> turned = last != nullptr ? KeepSigns(*last, marked.inputs, mix) : std::nullopt;
  double least_cosine = 1;
  for (size_t i = 1; i < mix.count; ++i) {
    const double cosine = glm::dot(mix.rotations[0], mix.rotations[i]);
    if (cosine < (turned ? kWholeTurnCosine : 0)) mix.rotations[i] = -mix.rotations[i];
    least_cosine = std::min(least_cosine, glm::dot(mix.rotations[0], mix.rotations[i]));
  }

  glm::dquat result = mix.Sum();
  bool is_corrected = least_cosine < kShortArcCosine;
  if (turned && (is_corrected || last->is_corrected != 0)) {
    const double most_turned =
        1.5 * *turned + std::numbers::pi * (WeightMoved(*last, marked.inputs, mix) + seconds / 2);
    const std::optional<glm::dquat> lagging = LagBehind(result, last->result, most_turned, mix);
    result = lagging.value_or(result);
    is_corrected |= lagging.has_value();
  }
  if (!is_corrected && least_cosine > kFarApartCosine) return result;

  Arc& arc = arcs.emplace_back(Arc{marked.site, static_cast<uint16_t>(mix.joint), static_cast<uint8_t>(mix.count),
                                   static_cast<uint8_t>(is_corrected)});
  for (size_t i = 0; i < mix.count; ++i) {
    arc.inputs[i] = marked.inputs[i];
    arc.weights[i] = static_cast<float>(mix.weights[i]);
    arc.rotations[i] = glm::normalize(mix.rotations[i]);
  }
  arc.result = glm::normalize(result);
  return result;
}

// Inserts operations at `position` that rotate `joint`, in the pose on top of the stack there, from `from` to `to`.
void InsertTurn(std::vector<Operation>& operations, size_t position, uint16_t joint, const glm::dquat& from,
                const glm::dquat& to) {
  using enum Operation::Kind;
  const glm::vec3 angles = AnglesOf(glm::conjugate(from) * to);
  operations.insert(operations.begin() + static_cast<ptrdiff_t>(position), {{kArgument, 0, 0, angles.x},
                                                                            {kArgument, 0, Operation::kNone, angles.y},
                                                                            {kArgument, 0, Operation::kNone, angles.z},
                                                                            {kRotate, 0, joint, 1}});
}

// Returns the index at which a pose's operations begin, given the index `end` just past its last operation.
size_t StartOfPose(std::span<const Operation> operations, size_t end) {
  for (int pushed = 0; pushed < 1;) {
    POSECAST_ASSERT(end > 0);
    pushed += operations[--end].stack_change();
  }
  return end;
}

}  // namespace

bool Arc::IsValid(const Skeleton& skeleton) const {
  const auto is_unit = [](const glm::quat& rotation) { return std::abs(glm::length(rotation) - 1) < 1e-3f; };
  const auto is_weight = [](float weight) { return weight >= 0 && weight <= 1; };
  return joint < skeleton.size() && count >= 2 && count <= 3 && is_corrected <= 1 && is_unit(result) &&
         std::ranges::all_of(weights, is_weight) && std::ranges::all_of(std::span(rotations).first(count), is_unit);
}

KeptArcs::KeptArcs() : arcs_(ArcPool()) {}

void KeptArcs::Assign(std::span<const Arc> arcs) {
  // Rounding the capacity up keeps the block sizes few, so that another character can soon reuse a freed block.
  constexpr size_t kFewestArcs = 16;
  if (!arcs.empty()) arcs_.reserve(std::max(std::bit_ceil(arcs.size()), kFewestArcs));
  arcs_.assign(arcs.begin(), arcs.end());
  if (arcs.empty()) arcs_.shrink_to_fit();
}

void TrackArcs(const Recipe& recipe, const Skeleton& skeleton, std::span<const MarkedMix> mixes, double seconds,
               std::vector<Arc>& arcs) {
  static_assert(sizeof(Arc) == 92, "an arc must have no padding");
  POSECAST_ASSERT(std::ranges::is_sorted(mixes, {}, &MarkedMix::operation));
  static const PerThread<std::vector<Arc>> scratch;
  std::vector<Arc>& last_arcs = scratch.Get();
  last_arcs.assign(arcs.begin(), arcs.end());
  arcs.clear();
  if (mixes.empty()) return;

  JointSet with_arcs;
  for (const Arc& arc : last_arcs) with_arcs.Add(arc.joint);
  RunJointRotations(
      recipe, skeleton, with_arcs, [&](size_t operation, const JointMix& mix) -> std::optional<glm::dquat> {
        const auto marked = std::ranges::lower_bound(mixes, operation, {}, &MarkedMix::operation);
        if (marked == mixes.end() || marked->operation != operation) return std::nullopt;
        const std::tuple key(marked->site, static_cast<uint16_t>(mix.joint));
        const auto last = std::ranges::lower_bound(last_arcs, key, {}, KeyOf);
        if (last != last_arcs.end() && KeyOf(*last) == key) return FollowArc(&*last, *marked, mix, seconds, arcs);
        const bool has_reloaded = !last_arcs.empty() && last_arcs.back().site.origin == MixSite::kReloaded;
        return FollowArc(has_reloaded ? FindReloadedArc(last_arcs, marked->inputs, mix) : nullptr, *marked, mix,
                         seconds, arcs);
      });
  std::ranges::sort(arcs, {}, KeyOf);
}

// Each input's joint is first rotated to match the first input's, so it makes no difference which arc the kernels take.
// The result is then rotated from there to Arc::result.
void CorrectMix(std::span<const Arc> arcs, MixSite site, std::vector<Operation>& operations) {
  using enum Operation::Kind;
  size_t mix = operations.size() - 1;
  const Operation::Kind kind = operations[mix].kind;
  POSECAST_ASSERT(kind == kMix || kind == kMixThree || kind == kAdd || kind == kRotate);
  for (const Arc& arc : std::ranges::equal_range(arcs, site, {}, &Arc::site)) {
    if (arc.is_corrected == 0 || arc.count != (kind == kMixThree ? 3 : 2)) continue;
    if (kind == kRotate) {
      operations[mix].value = 0;
      InsertTurn(operations, operations.size(), arc.joint, arc.rotations[0], arc.result);
      continue;
    }
    const size_t size = operations.size();
    const size_t top_end = mix - (kind == kMixThree || operations[mix - 1].kind == kBlendMask ? 1 : 0);
    const size_t middle_end = StartOfPose(operations, top_end);
    // An additive layer's first input is its reference, which is on top.
    if (kind != kAdd) InsertTurn(operations, top_end, arc.joint, arc.rotations[arc.count - 1], arc.rotations[0]);
    if (kind != kMix) InsertTurn(operations, middle_end, arc.joint, arc.rotations[1], arc.rotations[0]);
    mix += operations.size() - size;
    InsertTurn(operations, operations.size(), arc.joint, arc.rotations[0], arc.result);
  }
}

void ArcWorkspace::NoteMix(MixSite site, MixInputs inputs, std::vector<Operation>& operations) {
  is_marking ? marked.push_back({operations.size() - 1, site, inputs}) : CorrectMix(arcs, site, operations);
}

void ArcWorkspace::Track(const Skeleton& skeleton, double seconds, absl::FunctionRef<Recipe()> write) {
  marked.clear();
  is_marking = true;
  const Recipe recipe = write();
  is_marking = false;
  TrackArcs(recipe, skeleton, marked, seconds, arcs);
}

void ArcWorkspace::ForgetSites() {
  for (uint32_t i = 0; i < arcs.size(); ++i) arcs[i].site = {MixSite::kReloaded, i};
}

void ArcWorkspace::Rename(MixSite from, MixSite to) {
  std::erase_if(arcs, [&](const Arc& arc) { return arc.site == to; });
  for (Arc& arc : arcs) arc.site = arc.site == from ? to : arc.site;
  std::ranges::sort(arcs, {}, KeyOf);
}

}  // namespace posecast::graph
