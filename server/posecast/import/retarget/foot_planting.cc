#include "posecast/import/retarget/foot_planting.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "posecast/import/retarget/limb_ik.h"
#include "posecast/import/retarget/smoothing.h"
#include "posecast/pose/portable_math.h"

namespace posecast {
namespace {

// These heights and speeds are in leg lengths, and leg lengths a second.
constexpr double kPlantedHeight = 0.03;  // A foot that is lower than this is on the ground.
constexpr double kLiftedHeight = 0.12;   // A foot that is higher than this bears no weight.
constexpr double kFreeHeight = 0.35;     // A foot that is higher than this goes wherever its leg puts it.
constexpr double kCreepSpeed = 0.35;     // A foot that is slower than this is meant to be still.
constexpr double kStrideSpeed = 5;       // The speed of a foot in the middle of a brisk step.

// The seconds within which a foot that is in the air, and one that is planted, drift to where their legs put them.
constexpr double kAirSeconds = 0.04;
constexpr double kPlantedSeconds = 30;
constexpr double kHipSeconds = 0.04;   // The seconds over which a shift of the hips is smoothed.
constexpr double kTiltSeconds = 0.04;  // The same for the flattening of a foot.

class FootPlanter {
 public:
  FootPlanter(const Body& body, std::span<const float> times, std::span<const std::vector<FootPlace>> sources,
              bool is_loop, std::span<RigidPose> poses)
      : body_(body), times_(times), sources_(sources), is_loop_(is_loop), poses_(poses) {}

  void Run() {
    ground_velocity_ = GroundVelocity();
    for (size_t leg = 0; leg < body_.legs.size(); ++leg) {
      LimitTilt(leg);
      LimitTwist(leg);
      goals_.push_back(AnkleGoals(leg));
    }
    const std::vector<glm::dvec3> shifts = HipShifts();
    for (size_t key = 0; key < poses_.size(); ++key) {
      for (size_t leg = 0; leg < body_.legs.size(); ++leg)
        BendLeg(leg, key, goals_[leg][key] - shifts[key] * Nearness(leg, key, kFreeHeight));
      poses_[key][body_.hips].position += shifts[key];
    }
  }

 private:
  // Returns 1 for a foot that is on the ground in the source, falling to 0 at `height` leg lengths above it.
  double Nearness(size_t leg, size_t key, double height) const {
    return 1 - glm::smoothstep(kPlantedHeight, height, sources_[leg][key].clearance() / body_.leg_length);
  }

  // Bends the leg towards `goal`. A planted foot must get there. For a foot in the air, it matters more that the leg
  // keeps the source's shape, so its bones turn only so far.
  void BendLeg(size_t leg, size_t key, const glm::dvec3& goal) {
    constexpr double kWidestTurnInAir = glm::radians(18.0);
    const BendingLimb& limb = body_.legs[leg].limb;
    RigidPose& pose = poses_[key];
    std::vector<std::pair<int, glm::dquat>> before;
    for (const std::vector<int>& half : {limb.upper, limb.lower}) {
      for (const int joint : half) before.emplace_back(joint, pose[joint].turn);
    }
    BendLimb(limb, goal, pose);
    double widest = kWidestTurnInAir;
    for (const auto& [joint, turn] : before) {
      const glm::dquat change = pose[joint].turn * glm::conjugate(turn);
      widest = std::max(widest,
                        2 * portable::Atan2(glm::length(glm::dvec3(change.x, change.y, change.z)), std::abs(change.w)));
    }
    const double share = glm::mix(1.0, kWidestTurnInAir / widest, freedoms_[leg][key]);
    for (const auto& [joint, turn] : before) pose[joint].turn = PortableSlerp(turn, pose[joint].turn, share);
  }

  double SecondsAfter(size_t key) const { return static_cast<double>(times_[key + 1]) - times_[key]; }

  // Returns the velocity of the planted feet. It is zero unless the clip walks on the spot, as if on a treadmill.
  glm::dvec3 GroundVelocity() const {
    std::vector<double> xs;
    std::vector<double> zs;
    for (const std::vector<FootPlace>& foot : sources_) {
      for (size_t key = 0; key + 1 < times_.size(); ++key) {
        if (std::max(foot[key].clearance(), foot[key + 1].clearance()) > kPlantedHeight * body_.leg_length ||
            SecondsAfter(key) <= 0)
          continue;
        const glm::dvec3 velocity = (foot[key + 1].ball - foot[key].ball) / SecondsAfter(key);
        xs.push_back(velocity.x);
        zs.push_back(velocity.z);
      }
    }
    return xs.empty() ? glm::dvec3(0.0) : glm::dvec3(Percentile(xs, 0.5), 0, Percentile(zs, 0.5));
  }

  // Returns how far to raise the ankle of `leg`, for its foot to clear the ground as the source's does at `key`.
  double LiftOf(size_t leg, size_t key) const {
    const RigidPose& pose = poses_[key];
    const double clearance = sources_[leg][key].clearance();
    double lift = (clearance - FootPlace::Of(body_.legs[leg], pose, 1).clearance()) * Nearness(leg, key, kFreeHeight);
    for (const auto& [joint, offset, height] : body_.legs[leg].sole) {
      const RigidJoint carrier = {
          body_.skeleton.CarriedBy(joint, body_.legs[leg].limb.end, pose[body_.legs[leg].limb.end]).position,
          pose[joint].turn};
      lift = std::max(lift, std::min(clearance, 0.0) + height - (carrier.position + carrier.turn * offset).y);
    }
    return lift;
  }

  // Turns the foot and the toes of `leg` by `share` of the way to level.
  void Flatten(const Leg& leg, double share, RigidPose& pose) const {
    for (const int joint : {leg.limb.end, leg.toes}) {
      if (joint == kNoJoint) continue;
      glm::dquat& turn = pose[joint].turn;
      const glm::dvec3 up = turn * glm::conjugate(body_.t_pose[joint]) * kUpwards;
      turn = PortableSlerp(kNoTurn, RotationBetween(up, kUpwards), share * glm::smoothstep(-0.5, 0.2, up.y)) * turn;
    }
  }

  // Returns how far to flatten the foot at `key`, for its ankle to be about as high as the source's.
  double FlatteningAt(size_t leg, size_t key) {
    constexpr double kMostFlattening = 0.7;
    constexpr double kSlack = 0.015;  // In leg lengths.
    RigidPose& pose = poses_[key];
    const Leg& own = body_.legs[leg];
    const glm::dvec3 ankle = pose[own.limb.end].position;
    const double highest = std::max(sources_[leg][key].ankle.y + kSlack * body_.leg_length + own.ankle_height, ankle.y);
    if (ankle.y + LiftOf(leg, key) <= highest) return 0;

    const RigidPose tilted = pose;
    // The foot of a leg that lies on the ground is meant to be on its side.
    const double uprightness = DirectionOf(pose[own.limb.upper.front()].position - ankle).y;
    double least = 0;
    double most = kMostFlattening * glm::smoothstep(0.2, 0.6, uprightness);
    for (int pass = 0; pass < 12; ++pass) {
      Flatten(own, (least + most) / 2, pose);
      (ankle.y + LiftOf(leg, key) <= highest ? most : least) = (least + most) / 2;
      pose = tilted;
    }
    return most;
  }

  // A foot that is large for its leg raises its ankle too far as it rolls onto its heel or its toes, which would buckle
  // the knee. Such a foot is tilted less. On tiptoe the amount that is needed can jump, so it is smoothed.
  void LimitTilt(size_t leg) {
    std::vector<KeyWish> wishes;
    wishes.reserve(poses_.size());
    for (size_t key = 0; key < poses_.size(); ++key)
      wishes.push_back({.value = {FlatteningAt(leg, key), 0, 0}, .weight = 1, .stiffness = kTiltSeconds});
    const std::vector<glm::dvec3> shares = Smooth(times_, wishes, is_loop_);
    for (size_t key = 0; key < poses_.size(); ++key) {
      if (shares[key].x > 0) Flatten(body_.legs[leg], shares[key].x, poses_[key]);
    }
  }

  // Returns the speed over the ground of a point of the source's foot, between `key` and the next. Closer keys than 30
  // a second are skipped, since motion capture jitters.
  double SlipOf(size_t leg, size_t key, glm::dvec3 FootPlace::* point) const {
    size_t from = key;
    size_t to = key + 1;
    for (int step = 0; step < 8 && times_[to] - times_[from] < 0.03; ++step) {
      from -= from > 0 ? 1 : 0;
      to += to + 1 < times_.size() ? 1 : 0;
    }
    const double seconds = std::max(static_cast<double>(times_[to]) - times_[from], 1e-6);
    return glm::distance((sources_[leg][to].*point - sources_[leg][from].*point) / seconds, ground_velocity_);
  }

  // Says how the foot's offset from where its leg puts it should change between `key` and the next. The foot's pivot,
  // which is whichever of its ankle and its ball moves less, must then move exactly as the source's does.
  KeyWish WishFor(size_t leg, size_t key) const {
    const FootPlace& from = sources_[leg][key];
    const FootPlace& to = sources_[leg][key + 1];
    const FootPlace own_from = FootPlace::Of(body_.legs[leg], poses_[key], 1);
    const FootPlace own_to = FootPlace::Of(body_.legs[leg], poses_[key + 1], 1);
    const double ankle_slip = SlipOf(leg, key, &FootPlace::ankle);
    const double ball_slip = SlipOf(leg, key, &FootPlace::ball);
    // The pivot is the ball whenever that rests on the ground. Otherwise, where the two move alike, it is the ankle.
    const double rests_on_ball =
        glm::smoothstep(-kPlantedHeight, 0.0, (from.ankle.y - from.ball.y) / body_.leg_length) *
        (1 - glm::smoothstep(0.7 * kCreepSpeed, kCreepSpeed, ball_slip / body_.leg_length));
    const double on_ball = std::max(
        glm::smoothstep(0.45, 0.65, ankle_slip / (ankle_slip + ball_slip + 0.05 * body_.leg_length)), rests_on_ball);
    const glm::dvec3 step = glm::mix((to.ankle - from.ankle) - (own_to.ankle - own_from.ankle),
                                     (to.ball - from.ball) - (own_to.ball - own_from.ball), on_ball);

    // A foot that shuffles over the ground is a little free too, or turning on the spot would cross the legs.
    const double speed = std::min(ankle_slip, ball_slip) / body_.leg_length;
    const double lift = 1 - std::max(Nearness(leg, key, kLiftedHeight), Nearness(leg, key + 1, kLiftedHeight));
    const double freedom =
        std::clamp(std::max(lift, (speed - kCreepSpeed) / kStrideSpeed), kAirSeconds / kPlantedSeconds, 1.0);
    return {.step = Across(kUpwards, step), .stiffness = kAirSeconds / freedom};
  }

  // A foot that twists on the ground sweeps its toes the further, the longer it is. So a foot that is longer than the
  // source's twists less while it is planted, and makes up the difference in the air.
  void LimitTwist(size_t leg) {
    constexpr double kWidestCorrection = glm::radians(25.0);
    const Leg& own = body_.legs[leg];
    const auto span_of = [](const FootPlace& foot) { return Across(kUpwards, foot.ball - foot.ankle); };
    std::vector<KeyWish> wishes(times_.size());
    for (size_t key = 0; key + 1 < times_.size(); ++key) {
      const glm::dvec3 from = span_of(FootPlace::Of(own, poses_[key], 1));
      const glm::dvec3 to = span_of(FootPlace::Of(own, poses_[key + 1], 1));
      const double length = glm::length(from);
      wishes[key].stiffness = WishFor(leg, key).stiffness;
      // A foot that points straight down has no heading.
      if (length <= 0.3 * glm::length(own.ball)) continue;
      const double excess = std::max(1 - glm::length(span_of(sources_[leg][key])) / length, 0.0);
      wishes[key].step.x = -excess * portable::Atan2(glm::cross(from, to).y, glm::dot(from, to));
    }
    const std::vector<glm::dvec3> corrections = Smooth(times_, wishes, is_loop_);
    for (size_t key = 0; key < times_.size(); ++key) {
      const double half = std::clamp(corrections[key].x, -kWidestCorrection, kWidestCorrection) / 2;
      // For such small angles, the half angle can stand for its own tangent.
      const glm::dquat turn = glm::normalize(glm::dquat(1, half * kUpwards));
      for (const int joint : {own.limb.end, own.toes}) {
        if (joint != kNoJoint) poses_[key][joint].turn = turn * poses_[key][joint].turn;
      }
    }
  }

  // Returns where the ankle of `leg` should be at each key.
  std::vector<glm::dvec3> AnkleGoals(size_t leg) {
    std::vector<KeyWish> wishes(times_.size());
    std::vector<double>& freedoms = freedoms_.emplace_back(times_.size(), 1);
    for (size_t key = 0; key + 1 < times_.size(); ++key) {
      wishes[key] = WishFor(leg, key);
      for (const size_t end : {key, key + 1})
        freedoms[end] = std::min(freedoms[end], 3 * kAirSeconds / wishes[key].stiffness);
    }
    std::vector<glm::dvec3> goals = Smooth(times_, wishes, is_loop_);
    for (size_t key = 0; key < times_.size(); ++key) {
      const BendingLimb& limb = body_.legs[leg].limb;
      const glm::dvec3 ankle = poses_[key][limb.end].position;
      // A large foot under a kneeling body would lift its ankle to the hip, so its tip is let into the ground.
      const double most = std::max(sources_[leg][key].ankle.y + body_.legs[leg].ankle_height - ankle.y, 0.0) +
                          0.15 * glm::distance(ankle, poses_[key][limb.upper.front()].position);
      goals[key] += ankle + kUpwards * std::min(LiftOf(leg, key), most);
    }
    return goals;
  }

  // Returns how far to raise the hips at each key. The legs that bear weight then bend about as much as the source's,
  // and reach their goals.
  std::vector<glm::dvec3> HipShifts() const {
    constexpr double kWeightInAir = 0.02;
    std::vector<KeyWish> wishes;
    std::vector<double> highest(times_.size(), HUGE_VAL);
    for (size_t key = 0; key < times_.size(); ++key) {
      KeyWish& wish = wishes.emplace_back(KeyWish{.weight = kWeightInAir, .stiffness = kHipSeconds});
      for (size_t leg = 0; leg < body_.legs.size(); ++leg) {
        const BendingLimb& limb = body_.legs[leg].limb;
        const glm::dvec3 hip = poses_[key][limb.upper.front()].position;
        const glm::dvec3 to_hip = hip - goals_[leg][key];
        const double length = glm::distance(hip, poses_[key][limb.end].position);
        const double weight = Nearness(leg, key, kLiftedHeight);
        wish.value.y += weight * (length - glm::length(to_hip)) * DirectionOf(to_hip).y;
        wish.weight += weight;

        // Lowering the hips does not help a leg that lies along the ground.
        const double reach = std::max(length, 0.998 * ReachOf(limb, poses_[key]));
        const double rise_squared = reach * reach - to_hip.x * to_hip.x - to_hip.z * to_hip.z;
        if (weight > 0 && DirectionOf(to_hip).y > 0.4 && rise_squared > 0) {
          const double limit = std::sqrt(rise_squared) - to_hip.y;
          highest[key] = std::min(highest[key], limit + (1 - weight) * kLiftedHeight * body_.leg_length);
        }
      }
      wish.value /= wish.weight;
    }
    // Where the smoothed shift is too high for a leg, it is pinned at the limit and smoothed again.
    std::vector<glm::dvec3> shifts;
    for (int pass = 0; pass < 3; ++pass) {
      shifts = Smooth(times_, wishes, is_loop_);
      for (size_t key = 0; key < times_.size(); ++key) {
        if (shifts[key].y <= highest[key]) continue;
        shifts[key].y = highest[key];
        wishes[key] = {.value = shifts[key], .weight = 100, .stiffness = kHipSeconds};
      }
    }
    return shifts;
  }

  const Body& body_;
  std::span<const float> times_;
  std::span<const std::vector<FootPlace>> sources_;
  bool is_loop_;
  std::span<RigidPose> poses_;
  glm::dvec3 ground_velocity_{0.0};
  std::vector<std::vector<glm::dvec3>> goals_;  // For each leg, its ankle's goal at each key.
  std::vector<std::vector<double>> freedoms_;   // For each leg and key, 0 if the foot is planted, up to 1 if it is not.
};

}  // namespace

FootPlace FootPlace::Of(const Leg& leg, const RigidPose& pose, double scale) {
  const RigidJoint& foot = pose[leg.limb.end];
  return {(foot.position - kUpwards * leg.ankle_height) * scale,
          (foot.position + foot.turn * leg.ball - kUpwards * leg.ball_height) * scale};
}

void PlantFeet(const Body& body, std::span<const float> times, std::span<const std::vector<FootPlace>> sources,
               bool is_loop, std::span<RigidPose> poses) {
  FootPlanter(body, times, sources, is_loop, poses).Run();
}

}  // namespace posecast
