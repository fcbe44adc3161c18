#include "posecast/import/body/posture.h"

#include <algorithm>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/import/body/clip_names.h"
#include "posecast/import/model/model.h"

namespace posecast {
namespace {

// The weight of each kind of evidence for which side is the left.
constexpr int kNameVotes = 1;
constexpr int kKneeVotes = 1;
constexpr int kToeVotes = 2;
constexpr int kUnnamedGaitVotes = 2;
constexpr int kNamedGaitVotes = 3;
constexpr int kAnimalHeadVotes = 8;

constexpr size_t kMaxGaitsExamined = 8;

glm::vec3 Midpoint(std::span<const glm::mat4> pose, const std::array<int, 2>& joints) {
  return (pose[joints[0]][3] + pose[joints[1]][3]) / 2.0f;
}

glm::vec3 UnitOrZero(const glm::vec3& vector) { return glm::length(vector) > 0 ? glm::normalize(vector) : vector; }

// Returns the value's sign, or 0 if it is within `margin` of 0.
int SignBeyond(float value, float margin) { return (value > margin ? 1 : 0) - (value < -margin ? 1 : 0); }

// Accumulates a body's horizontal movement from each sample of a clip to the next.
struct TravelSum {
  void Add(const glm::vec3& step, const glm::vec3& facing) {
    displacement += step;
    ahead += glm::dot(step, facing);
    distance += glm::length(step);
  }

  glm::vec3 displacement{0.0f};
  float ahead = 0;     // The part of the displacement that is along the way the body faces.
  float distance = 0;  // The length of the path.
};

// Counts how often the feet take turns to be in front.
class StepCounter {
 public:
  // A foot counts as in front once it leads the other by more than `least_lead`.
  explicit StepCounter(float least_lead) : least_lead_(least_lead) {}

  // Records one sample. `lead` is how far the left foot is ahead of the right. Samples must be evenly spaced in time.
  void Add(float lead) {
    leads_.push_back(lead);
    const int leader = SignBeyond(lead, least_lead_);
    if (leader != 0 && std::exchange(leader_, leader) != leader) ++count_;
  }

  int count() const { return count_; }

  // Whether the feet keep moving from the start to the end, and each leads about as far as the other.
  bool IsUnbroken() const {
    POSECAST_ASSERT(leads_.size() >= 4);
    constexpr size_t kParts = 4;
    const auto [least, most] = std::ranges::minmax(leads_);
    for (size_t part = 0; part < kParts; ++part) {
      const size_t first = part * leads_.size() / kParts;
      const auto [own_least, own_most] = std::ranges::minmax(std::span(leads_).subspan(first, leads_.size() / kParts));
      if (own_most - own_least < (most - least) / 20) return false;
    }
    return std::abs(most + least) < (most - least) / 3;
  }

 private:
  float least_lead_;
  std::vector<float> leads_;
  int leader_ = 0;  // 1 if the left foot was last in front, -1 if the right was, or 0 if neither has been.
  int count_ = 0;
};

}  // namespace

std::vector<glm::mat4> ModelPoseAt(const Skeleton& skeleton, const Clip& clip, double time) {
  const auto [key, fraction] = clip.Locate(static_cast<float>(time));
  std::vector<Transform> local(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint)
    local[joint] = Mix(clip.Key(skeleton, key, joint), clip.Key(skeleton, key + 1, joint), fraction);
  std::vector<glm::mat4> model(local.size());
  ToModelSpace(skeleton, local, model);
  return model;
}

Stance Stance::MeanOf(std::span<const Stance> stances) {
  POSECAST_ASSERT(!stances.empty());
  Stance mean;
  const float share = 1 / static_cast<float>(stances.size());
  for (const Stance& stance : stances) {
    mean.rise += share * stance.rise;
    mean.up += share * stance.up;
    mean.leftwards += share * stance.leftwards;
    mean.feet += share * stance.feet;
    mean.hips_height += share * stance.hips_height;
    mean.lowest_height += share * stance.lowest_height;
  }
  return mean;
}

std::optional<Posture> Posture::Of(const Rig& rig) {
  BodyParts parts = BodyParts::Of(rig.skeleton());
  if (!parts.has_feet() || parts.head == kNoJoint) return std::nullopt;
  return Posture(rig, std::move(parts));
}

Posture::Posture(const Rig& rig, BodyParts parts)
    : rig_(rig), parts_(std::move(parts)), rest_(RestMatrices(rig.skeleton())) {
  const auto from_hips = [&](int joint) { return glm::distance(rest_[joint][3], rest_[parts_.hips][3]); };
  for (size_t side = 0; side < thighs_.size(); ++side) {
    const int foot = thighs_[side] = parts_.feet[side];
    for (int joint = foot; joint != parts_.hips; joint = rig.skeleton()[joint].parent) {
      if (from_hips(joint) > 0.02f * from_hips(foot)) thighs_[side] = joint;
    }
  }
  // Feet that are IK controls hang from the root, and have no legs above them to measure.
  const glm::vec3 legs = Midpoint(rest_, thighs_) - Midpoint(rest_, parts_.feet);
  const glm::vec3 trunk = glm::vec3(rest_[parts_.head][3]) - Midpoint(rest_, thighs_);
  const bool has_legs = glm::length(legs) > 0.05f * glm::length(trunk);
  is_animal_ = has_legs && glm::dot(UnitOrZero(legs), UnitOrZero(legs + trunk)) < 0.7f;
  leg_length_ = has_legs ? glm::length(legs) : glm::length(trunk) / 2;
}

Stance Posture::StanceIn(std::span<const glm::mat4> pose) const {
  const glm::vec3 feet = Midpoint(pose, parts_.feet);
  const glm::vec3 rise = glm::vec3(pose[parts_.head][3]) - feet;
  const glm::vec3 hips = Midpoint(pose, thighs_);
  float lowest = hips.y;
  for (int joint = parts_.hips + 1; joint < rig_.skeleton().size(); ++joint) {
    if (rig_.skeleton().IsAbove(parts_.hips, joint)) lowest = std::min(lowest, pose[joint][3].y);
  }
  return {rise,  is_animal_ ? hips - feet : rise, UnitOrZero(pose[thighs_[0]][3] - pose[thighs_[1]][3]), feet, hips.y,
          lowest};
}

std::optional<Stance> Posture::StanceIn(const RigClip& clip) const {
  if (NameMeansLyingDown(clip.name)) return std::nullopt;
  constexpr int kParts = 4;
  std::vector<Stance> stances;
  for (int part = 0; part <= kParts; ++part) {
    const double time = glm::mix(clip.loop_start, clip.duration(), static_cast<double>(part) / kParts);
    stances.push_back(StanceIn(ModelPoseAt(rig_.skeleton(), *clip.keys, time)));
  }
  if (std::ranges::none_of(stances, &Stance::is_upright)) return stances.front();
  std::erase_if(stances, [](const Stance& stance) { return !stance.is_upright(); });
  return Stance::MeanOf(stances);
}

bool Posture::RestsOnFeet(const glm::vec3& up) const {
  const float feet = glm::dot(Midpoint(rest_, parts_.feet), up);
  for (int joint = 0; joint < rig_.skeleton().size(); ++joint) {
    if (rig_.skeleton().IsAbove(parts_.hips, joint) &&
        glm::dot(glm::vec3(rest_[joint][3]), up) < feet - leg_length_ / 2)
      return false;
  }
  return true;
}

bool Posture::MayBeStandingWithUpAxis(const Stance& stance, const glm::vec3& up) const {
  const bool is_on_own_floor = std::abs(glm::dot(stance.feet, up)) < 0.3f * leg_length_;
  const bool is_above_ground = stance.hips_height > 0.05f * leg_length_ && stance.lowest_height > -0.05f * leg_length_;
  if (!AtRest().is_upright()) return is_on_own_floor || !is_above_ground;
  // If the rest pose is upright, it takes more evidence to conclude that another axis is up.
  return is_on_own_floor && !(is_above_ground && stance.lowest_height < leg_length_ / 2);
}

// Whether the clip is a strafe in which the hips turn the way that the body goes, while the head keeps facing as it
// does at rest.
bool Posture::StrafesIn(const RigClip& clip) const {
  const std::vector<glm::mat4> pose = ModelPoseAt(rig_.skeleton(), *clip.keys, (clip.loop_start + clip.duration()) / 2);
  const glm::vec3 at_rest = AtRest().leftwards;
  const glm::vec3 head_leftwards =
      Decompose(pose[parts_.head]).rotation * (glm::conjugate(Decompose(rest_[parts_.head]).rotation) * at_rest);
  const std::optional<Stance> stance = StanceIn(clip);
  return stance && glm::dot(head_leftwards, at_rest) > 0.8f &&
         glm::dot(head_leftwards, UnitOrZero(stance->leftwards)) < 0.77f;
}

std::optional<Course> Posture::CourseOf(const RigClip& clip, const glm::vec3& up) const {
  if (NameMeansOtherDirection(clip.name) || StrafesIn(clip)) return std::nullopt;
  const double seconds = clip.duration() - clip.loop_start;
  const int count = static_cast<int>(std::clamp(30 * seconds, 12.0, 600.0));
  const auto level = [&](const glm::vec3& vector) { return vector - up * glm::dot(vector, up); };
  TravelSum by_hips;
  TravelSum by_feet;
  StepCounter steps(0.2f * leg_length_);
  bool stays_upright = true;
  float mean_lift = 0;
  std::vector<glm::mat4> before = ModelPoseAt(rig_.skeleton(), *clip.keys, clip.loop_start);
  for (int i = 1; i <= count; ++i) {
    std::vector<glm::mat4> pose = ModelPoseAt(rig_.skeleton(), *clip.keys, clip.loop_start + seconds * i / count);
    const Stance stance = StanceIn(pose);
    const glm::vec3 facing = UnitOrZero(glm::cross(stance.leftwards, up));
    stays_upright &= glm::dot(stance.up, up) > glm::length(stance.up) / 2;
    steps.Add(glm::dot(glm::vec3(pose[parts_.feet[0]][3] - pose[parts_.feet[1]][3]), facing));
    const glm::vec3 hips_step = Midpoint(pose, thighs_) - Midpoint(before, thighs_);
    const auto height_of = [&](int foot) { return glm::dot(glm::vec3(pose[foot][3]), up); };
    const int planted = std::ranges::min(parts_.feet, {}, height_of);
    // The further the other foot is lifted, the surer it is that the lower one is on the ground.
    const float lift = std::abs(height_of(parts_.feet[0]) - height_of(parts_.feet[1]));
    mean_lift += lift / static_cast<float>(count);
    by_hips.Add(level(hips_step), facing);
    by_feet.Add(lift * level(hips_step - glm::vec3(pose[planted][3] - before[planted][3])), facing);
    before = std::move(pose);
  }
  // A lunge or a stagger takes a step or two as well, but a short gait never pauses.
  const bool walks = stays_upright && (steps.count() > 4 || (steps.count() >= 2 && steps.IsUnbroken()));
  if (!walks && !NameMeansLocomotion(clip.name) && !IsDefaultTakeName(clip.name)) return std::nullopt;
  const float weight = 1 / std::max(mean_lift, 0.01f * leg_length_);
  by_feet = {by_feet.displacement * weight, by_feet.ahead * weight, by_feet.distance * weight};
  for (const TravelSum& sum : {by_hips, by_feet}) {
    const float covered = std::abs(sum.ahead);
    if (!(covered > sum.distance / 2 && covered > leg_length_ * std::max(0.4, 0.2 * seconds))) continue;
    const bool is_straight = glm::length(sum.displacement) > 0.9f * covered;
    return Course{is_straight ? std::optional(glm::normalize(sum.displacement)) : std::nullopt, sum.ahead > 0};
  }
  return std::nullopt;
}

int Posture::VotesOfRestPose() const {
  const Skeleton& skeleton = rig_.skeleton();
  const Stance stance = AtRest();
  const glm::vec3 facing = UnitOrZero(glm::cross(stance.leftwards, stance.up));
  const auto ahead_of = [&](int joint, const glm::vec3& point) {
    return glm::dot(glm::vec3(rest_[joint][3]) - point, facing) / leg_length_;
  };
  if (is_animal_) return kAnimalHeadVotes * SignBeyond(ahead_of(parts_.head, Midpoint(rest_, thighs_)), 0.5f);
  float toes = 0;
  float knees = 0;
  for (size_t side = 0; side < thighs_.size(); ++side) {
    const int foot = parts_.feet[side];
    for (int joint = 0; joint < skeleton.size(); ++joint) {
      if (skeleton.IsAbove(foot, joint)) toes += ahead_of(joint, rest_[foot][3]);
      if (skeleton.IsAbove(thighs_[side], joint) && skeleton.IsAbove(joint, foot))
        knees += ahead_of(joint, Midpoint(rest_, {thighs_[side], foot}));
    }
  }
  return kToeVotes * SignBeyond(toes, 0.1f) + kKneeVotes * SignBeyond(knees, 0.01f);
}

int Posture::VotesOfGaits(const glm::vec3& up) const {
  int votes = 0;
  size_t gaits = 0;
  for (const RigClip& clip : rig_.clips) {
    const std::optional<Course> course = gaits < kMaxGaitsExamined ? CourseOf(clip, up) : std::nullopt;
    if (!course) continue;
    ++gaits;
    votes += (course->is_ahead ? 1 : -1) * (NameMeansLocomotion(clip.name) ? kNamedGaitVotes : kUnnamedGaitVotes);
  }
  return std::clamp(votes, -kNamedGaitVotes, kNamedGaitVotes);
}

int Posture::LeftRightNamingSign(const glm::vec3& up) const {
  return std::clamp(kNameVotes + VotesOfRestPose() + VotesOfGaits(up), -1, 1);
}

}  // namespace posecast
