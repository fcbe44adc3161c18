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

  // Whether `up` points at least about 15 degrees above the horizontal, taking +Y as up.
  bool is_upright() const { return up.y >= 0.25f * glm::length(up); }

  glm::vec3 rise{0.0f};  // The vector from between the feet to the head.
  // The same as `rise`; but in an animal, whose head is ahead of its feet, the vector from the feet to the hips.
  glm::vec3 up{0.0f};
  glm::vec3 leftwards{0.0f};  // The direction from the thigh that is named right to the one that is named left.
  glm::vec3 feet{0.0f};       // The point between the feet.
  float hips_height = 0;
  float lowest_height = 0;  // The height of the body's lowest joint.
};

// The direction in which a body walks or runs in a clip, whether it travels or steps on the spot.
struct Course {
  std::optional<glm::vec3> direction;  // A unit vector in model space, if the body goes straight.
  bool is_ahead = true;                // False if the body goes backwards, judging by the names of its sides.
};

// Measures how one rig stands, and the direction of its *gaits*: the clips in which it walks or runs.
class Posture {
 public:
  // Returns a Posture for the rig, which must outlive it; or nothing unless the skeleton has a head, and two feet whose
  // legs meet.
  static std::optional<Posture> Of(const Rig& rig);

  // Returns the stance in the rest pose.
  Stance AtRest() const { return StanceIn(rest_); }
  // Returns the mean stance over a few moments of the clip at which the body is upright, or the first stance if there
  // are none. Returns nothing for a clip whose name says that the body may lie down.
  std::optional<Stance> StanceIn(const RigClip& clip) const;

  // Whether the feet are about the lowest part of the body in the rest pose, measuring height along `up`.
  bool RestsOnFeet(const glm::vec3& up) const;

  // For a `stance` that is not upright, returns whether the body may really be standing, in a file whose up axis is
  // `up`. If not, the body is lying down, as a swimmer or a seal does.
  bool MayBeStandingWithUpAxis(const Stance& stance, const glm::vec3& up) const;

  // Returns the direction in which the body travels in `clip`. Returns nothing unless the clip is a gait, judging by
  // its name or its steps, and clearly goes forwards or backwards.
  std::optional<Course> CourseOf(const RigClip& clip, const glm::vec3& up) const;

  // Decides whether "left" and "right" in the joints' names are the character's own. Returns 1 if so, -1 if they are as
  // seen from the front, and 0 on a tie. Gaits, toes, knees and an animal's head are weighed against the names.
  int LeftRightNamingSign(const glm::vec3& up) const;
  // Whether the rest pose or the gaits show which way the body faces, so that LeftRightNamingSign() need not rely on
  // names alone.
  bool HasFacingEvidence(const glm::vec3& up) const { return VotesOfRestPose() + VotesOfGaits(up) != 0; }

  // Returns the metres from the thighs to the feet at rest, or an estimate if the rig has no legs to measure.
  float leg_length() const { return leg_length_; }

 private:
  Posture(const Rig& rig, BodyParts parts);

  // Measures the stance in `pose`, which has each joint's model-space matrix.
  Stance StanceIn(std::span<const glm::mat4> pose) const;
  // Whether `clip` is a strafe: the hips turn towards the direction of travel, while the head faces as it does at rest.
  bool StrafesIn(const RigClip& clip) const;
  // These return LeftRightNamingSign()'s evidence from the rest pose and from the gaits. It is positive if "left" and
  // "right" in the joints' names are the character's own, and negative if they are swapped.
  int VotesOfRestPose() const;
  int VotesOfGaits(const glm::vec3& up) const;

  const Rig& rig_;
  BodyParts parts_;
  std::vector<glm::mat4> rest_;
  // The left and right thighs: each leg's first joint that is offset from the hips. They give the sideways axis, since
  // they are directly beside the hips, whereas lower joints may also be ahead or behind.
  std::array<int, 2> thighs_{};
  float leg_length_ = 0;
  bool is_animal_ = false;  // Whether the head is well ahead of the feet, and not above the legs.
};

}  // namespace posecast
