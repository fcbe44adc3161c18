// Measures how a body stands and which way it walks, from which its axes are guessed.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "posecast/import/body/body_parts.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Returns each joint's model-space matrix at a time of the clip.
std::vector<glm::mat4> ModelPoseAt(const Skeleton& skeleton, const Clip& clip, double time);

// How a body stands, in model space.
struct Stance {
  // Returns the mean of one or more stances.
  static Stance MeanOf(std::span<const Stance> stances);

  bool is_upright() const { return up.y >= 0.25f * glm::length(up); }

  glm::vec3 rise{0.0f};  // The vector from between the feet to the head.
  // The same as `rise`; but in an animal, whose head is ahead of its feet, the vector from the feet to the hips.
  glm::vec3 up{0.0f};
  glm::vec3 leftwards{0.0f};  // The direction from the thigh that is named right to the one that is named left.
  glm::vec3 feet{0.0f};       // The point between the feet.
  float hips_height = 0;
  float lowest_height = 0;  // The height of the body's lowest joint.
};

// The way that a body goes over the ground in a clip, whether it travels or steps on the spot.
struct Course {
  std::optional<glm::vec3> direction;  // A unit vector in model space, if the body goes straight.
  bool is_ahead = true;                // False if the body goes backwards, judging by the names of its sides.
};

// Measures the stances and the gaits of one rig.
class Posture {
 public:
  // Returns a Posture for the rig, which must outlive it; or nothing unless the skeleton has a head, and two feet whose
  // legs meet.
  static std::optional<Posture> Of(const Rig& rig);

  Stance AtRest() const { return StanceIn(rest_); }
  // Returns the mean stance over a few moments of the clip at which the body is upright, or the first stance if there
  // are none. Returns nothing for a clip whose name says that the body may lie down.
  std::optional<Stance> StanceIn(const RigClip& clip) const;

  // Whether hardly any of the resting body is lower than its feet, if `up` is up.
  bool RestsOnFeet(const glm::vec3& up) const;

  // Whether a body that is not upright seems to stand on a floor of its own, in a file that has `up` for up. Otherwise
  // it really lies down, as a swimmer or a seal does.
  bool MayStandAlong(const Stance& stance, const glm::vec3& up) const;

  // Returns the way that the body goes in the clip; or nothing unless it clearly goes forwards or backwards, and the
  // clip is a gait by its name or by its steps.
  std::optional<Course> CourseOf(const RigClip& clip, const glm::vec3& up) const;

  // Returns 1 if the sides are named as the character's own, -1 if they are named as seen from the front, and 0 if
  // the evidence is even. Gaits, toes, knees and an animal's head are weighed against the names.
  int SideSign(const glm::vec3& up) const;
  // Whether SideSign has anything to go by but the names.
  bool ShowsItsFront(const glm::vec3& up) const { return VotesOfRestPose() + VotesOfGaits(up) != 0; }

  // Returns the metres from the thighs to the feet at rest, or an estimate if the rig has no legs to measure.
  float leg_length() const { return leg_length_; }

 private:
  Posture(const Rig& rig, BodyParts parts);

  Stance StanceIn(std::span<const glm::mat4> pose) const;
  bool StrafesIn(const RigClip& clip) const;
  // Each returns the evidence that the sides are named as the character's own, which is negative if they are not.
  int VotesOfRestPose() const;
  int VotesOfGaits(const glm::vec3& up) const;

  const Rig& rig_;
  BodyParts parts_;
  std::vector<glm::mat4> rest_;
  // The first joint of each leg that is apart from the hips, and so is straight beside them. Lower joints may also be
  // ahead or behind.
  std::array<int, 2> thighs_{};
  float leg_length_ = 0;
  bool is_animal_ = false;  // Whether the head is well ahead of the feet, and not above the legs.
};

}  // namespace posecast
