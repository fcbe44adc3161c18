// Measuring how a body stands and which way it walks, from which its axes are guessed.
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
  static Stance MeanOf(std::span<const Stance> stances);

  bool is_upright() const { return up.y >= 0.25f * glm::length(up); }

  glm::vec3 rise{0.0f};       // From between its feet to its head.
  glm::vec3 up{0.0f};         // The same; but for an animal, whose head is ahead of its feet, from those to its hips.
  glm::vec3 leftwards{0.0f};  // The direction from the thigh that is named right to the one that is named left.
  glm::vec3 feet{0.0f};       // The point between its feet.
  float hips_height = 0;
  float lowest_height = 0;  // Of the lowest joint of the body.
};

// The way that a body goes over the ground in a clip, whether it travels or steps on the spot.
struct Course {
  std::optional<glm::vec3> direction;  // A unit vector in model space, if it keeps to one.
  bool is_ahead = true;                // False if it goes backwards, by the names of its sides.
};

class Posture {
 public:
  // Returns nothing unless the skeleton has a head, and two feet whose legs meet. The rig must outlive the result.
  static std::optional<Posture> Of(const Rig& rig);

  Stance AtRest() const { return StanceIn(rest_); }
  // Returns the mean of a few moments at which the body is upright, or its first stance if there are none. Returns
  // nothing for a clip whose name says that it may lie down.
  std::optional<Stance> StanceIn(const RigClip& clip) const;

  // Whether hardly any of the resting body is lower than its feet, if `up` is up.
  bool RestsOnFeet(const glm::vec3& up) const;

  // Whether a body that is not upright seems to stand on a floor of its own, in a file that has `up` for up. Otherwise
  // it really lies down, as a swimmer or a seal does.
  bool MayStandAlong(const Stance& stance, const glm::vec3& up) const;

  // Returns nothing unless the clip clearly goes forwards or backwards, and is a gait by its name or by its steps.
  std::optional<Course> CourseOf(const RigClip& clip, const glm::vec3& up) const;

  // Returns 1 if the sides are named as the character's own, -1 if they are named as seen from the front, and 0 if
  // the evidence is even. Gaits, toes, knees and an animal's head are weighed against the names.
  int SideSign(const glm::vec3& up) const;
  // Whether SideSign has anything to go by but the names.
  bool ShowsItsFront(const glm::vec3& up) const { return VotesOfRestPose() + VotesOfGaits(up) != 0; }

  float leg_length() const { return leg_length_; }

 private:
  Posture(const Rig& rig, BodyParts parts);

  Stance StanceIn(std::span<const glm::mat4> pose) const;
  bool StrafesIn(const RigClip& clip) const;
  int VotesOfRestPose() const;
  int VotesOfGaits(const glm::vec3& up) const;

  const Rig& rig_;
  BodyParts parts_;
  std::vector<glm::mat4> rest_;
  std::array<int, 2> thighs_{};  // The first joints that are beside the hips. Those below are also ahead or behind.
  float leg_length_ = 0;
  bool is_animal_ = false;
};

}  // namespace posecast
