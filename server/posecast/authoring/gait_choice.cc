#include "posecast/authoring/gait_choice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <tuple>

#include "posecast/base/assert.h"
#include "posecast/import/body/clip_names.h"
#include "posecast/import/body/posture.h"

namespace posecast::authoring {
namespace {

// Thresholds for whether a clip travels forwards, as cosines of the horizontal angle off that direction.
constexpr float kStraightAhead = 0.9f;  // 25 degrees.
constexpr float kRoughlyAhead = 0.5f;   // 60 degrees.

// A gait is a run once its speed squared is this many times the length of a leg. For a person, that is at 2.5 m/s.
constexpr double kSlowestRun = 7.4;

// Counts the words of a name, without filler that only says "forwards" or "looping": 1 for "Walk_Fwd_Loop", and 2 for
// "Walk_Injured". The fewer there are, the plainer the gait.
size_t CountSignificantWords(const std::string& name) {
  constexpr auto kPlain = std::to_array<std::string_view>(
      {"ahead", "forward", "front", "fwd", "in", "inplace", "ip", "loop", "motion", "place", "rm", "root"});
  return std::ranges::count_if(SplitIntoWords(name), [&](const std::string& word) {
    return word.size() > 1 && std::ranges::find(kPlain, word) == kPlain.end();
  });
}

// Ranks the clips of one rig as candidates for each gait.
class GaitChooser {
 public:
  GaitChooser(const Rig& rig, std::span<const ClipPlan> plans) : rig_(rig), plans_(plans), posture_(Posture::Of(rig)) {
    if (!posture_) return;
    // If nothing shows which side is the front, the rest pose faces +Z.
    side_sign_ = posture_->HasFacingEvidence(kUp) ? static_cast<float>(posture_->LeftRightNamingSign(kUp)) : 0;
    if (side_sign_ == 0) side_sign_ = posture_->AtRest().leftwards.x < 0 ? -1 : 1;
  }

  // Chooses the idle, the walk, the run and the sprint.
  Gaits Run() const {
    GaitPlans gaits = ChooseGaits(false);
    // If one gait moves the character, so should the others.
    if (std::ranges::any_of(gaits, [](const ClipPlan* gait) { return gait != nullptr && gait->has_root_motion; }))
      gaits = ChooseGaits(true);
    const auto clip_of = [](const ClipPlan* plan) { return plan != nullptr ? plan->clip : nullptr; };
    return {ChooseIdle(gaits[0] != nullptr ? gaits[0] : gaits[1]), clip_of(gaits[0]), clip_of(gaits[1]),
            clip_of(gaits[2])};
  }

 private:
  using GaitPlans = std::array<const ClipPlan*, 3>;  // A walk, a run and a sprint.
  using Filter = std::function<bool(const ClipPlan&)>;

  static constexpr glm::vec3 kUp{0, 1, 0};

  // Returns a filter for the clips whose names have a word from `stems`.
  static Filter Named(std::initializer_list<std::string_view> stems) {
    return [words = std::vector(stems)](const ClipPlan& plan) {
      return std::ranges::any_of(words, [&](std::string_view stem) { return NameHasWord(plan.clip->name, {stem}); });
    };
  }

  // Returns the cosine of the angle between the clip's direction of travel and the body's facing, or 1 if the clip does
  // not travel.
  float AlignmentOf(const ClipPlan& plan) const {
    if (plan.direction == glm::vec3(0.0f)) return 1;
    const std::optional<Stance> stance = posture_ ? posture_->StanceIn(*plan.clip) : std::nullopt;
    if (!stance) return std::max(plan.direction.z, kRoughlyAhead);
    const glm::vec3 facing = side_sign_ * glm::cross(stance->leftwards, kUp);
    return glm::length(facing) > 0.5f ? glm::dot(plan.direction, glm::normalize(facing)) : 1;
  }

  // Returns whether the body stands less than three quarters as tall in the clip as at rest.
  bool Crouches(const ClipPlan& plan) const {
    if (!posture_) return false;
    const std::optional<Stance> stance = posture_->StanceIn(*plan.clip);
    return stance && stance->up.y < 0.75f * glm::length(posture_->AtRest().up);
  }

  // Returns the most ordinary forward clip that passes `fits`, or null. It prefers clips that go straight ahead, and
  // then those with the fewest words in their names. With `prefers_travel`, root motion breaks ties.
  const ClipPlan* FindPlainest(const Filter& fits, bool prefers_travel) const {
    const ClipPlan* best = nullptr;
    std::tuple<bool, bool, size_t, bool, bool, bool, size_t> least_oddness;
    for (const ClipPlan& plan : plans_) {
      const std::string& name = plan.clip->name;
      if (NameMeansOtherDirection(name) || NameHasWord(name, {"start", "stop", "to", "up"}) || !fits(plan)) continue;
      const float ahead = AlignmentOf(plan);
      if (ahead < kRoughlyAhead) continue;
      // The hips of a strafe may turn the way that it goes, but a forward gait goes along +Z as well.
      const bool is_off_axis = plan.direction != glm::vec3(0.0f) && plan.direction.z < kStraightAhead;
      const std::tuple oddness(!PoseChanges(rig_.skeleton(), *plan.clip), ahead < kStraightAhead,
                               CountSignificantWords(name), is_off_axis, Crouches(plan),
                               prefers_travel && !plan.has_root_motion, name.size());
      if (best != nullptr && oddness >= least_oddness) continue;
      best = &plan;
      least_oddness = oddness;
    }
    return best;
  }

  // Chooses the walk, the run and the sprint by name; or if no name matches, by how the clips move. `prefers_travel` is
  // as for FindPlainest.
  GaitPlans ChooseGaits(bool prefers_travel) const {
    const GaitPlans named = {FindPlainest(Named({"walk"}), prefers_travel),
                             FindPlainest(Named({"run", "jog"}), prefers_travel),
                             FindPlainest(Named({"sprint"}), prefers_travel)};
    if (named != GaitPlans() || !posture_) return named;
    const auto by_motion = [&, &posture = *posture_](bool wants_run) {
      const auto fits = [&](const ClipPlan& plan) {
        const bool is_run = plan.speed * plan.speed > kSlowestRun * posture.leg_length();
        return plan.is_gait && is_run == wants_run && posture.CourseOf(*plan.clip, kUp).has_value();
      };
      return FindPlainest(fits, prefers_travel);
    };
    return {by_motion(false), by_motion(true), nullptr};
  }

  // Returns whether the clip of `plan` looks like an idle: the body only sways, and stands about as tall as in `gait`.
  bool StandsStill(const ClipPlan& plan, const ClipPlan& gait) const {
    if (!posture_) return false;
    const RigClip& clip = *plan.clip;
    const std::optional<Stance> own = posture_->StanceIn(clip);
    const std::optional<Stance> walking = posture_->StanceIn(*gait.clip);
    if (plan.is_gait || clip.duration() - clip.loop_start < 0.5 || !own || !walking ||
        own->up.y < 0.85f * walking->up.y || !PoseChanges(rig_.skeleton(), clip))
      return false;
    constexpr int kSamples = 16;
    const float widest_sway = 0.2f * posture_->leg_length();
    const std::vector<glm::mat4> first = ModelPoseAt(rig_.skeleton(), *clip.keys, 0);
    const auto is_near = [&](const glm::mat4& a, const glm::mat4& b) {
      return glm::distance(a[3], b[3]) < widest_sway;
    };
    for (int sample = 1; sample <= kSamples; ++sample) {
      const double time = glm::mix(clip.loop_start, clip.duration(), sample / (kSamples + 0.37));
      if (!std::ranges::equal(first, ModelPoseAt(rig_.skeleton(), *clip.keys, time), is_near)) return false;
    }
    return true;
  }

  // Chooses the idle by name, or else a clip that passes StandsStill for `gait`, which may be null. Returns null if
  // there is none.
  const RigClip* ChooseIdle(const ClipPlan* gait) const {
    const ClipPlan* idle = FindPlainest(Named({"idle"}), false);
    if (idle == nullptr) idle = FindPlainest(Named({"stand", "survey"}), false);
    if (idle == nullptr && gait != nullptr)
      idle = FindPlainest([&](const ClipPlan& plan) { return StandsStill(plan, *gait); }, false);
    return idle != nullptr ? idle->clip : nullptr;
  }

  const Rig& rig_;
  std::span<const ClipPlan> plans_;
  std::optional<Posture> posture_;
  float side_sign_ =
      1;  // 1 if joints named "left" are on the character's own left, else -1. See Posture::LeftRightNamingSign.
};

}  // namespace

Gaits FindGaits(const Rig& rig, std::span<const ClipPlan> plans) {
  POSECAST_ASSERT(plans.size() == rig.clips.size());
  return GaitChooser(rig, plans).Run();
}

}  // namespace posecast::authoring
