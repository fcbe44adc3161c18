// Finds the direction that a clip's root joint faces over time, which is the turn of its root motion.
#pragma once

#include <vector>

#include "posecast/import/model/model.h"

namespace posecast {

// Gives the heading of one clip's root at any time. The heading is normally the root's twist about +Y since time 0.
//
// A *tumble* is a roll, a flip, a cartwheel or the like. Twist is undefined while the root is upside down, and swings
// through a whole turn when it nearly is. So during a tumble, the heading is interpolated from the twist before the
// tumble to the twist after it.
class RootHeading {
 public:
  // The skeleton must outlive this object.
  RootHeading(const Skeleton& skeleton, const ModelClip& clip, int root);

  // Whether the clip has any tumble.
  bool has_tumble() const { return !tumbles_.empty(); }

  // Returns the heading in radians, from -pi to pi. `pose` is the clip's pose at `time`.
  double At(double time, std::span<const Transform> pose) const;

 private:
  // The root's rotation at one time of the clip.
  struct Sample {
    double time;
    glm::dquat change;  // The root's model-space rotation since time 0.
  };

  // The heading through one tumble, in radians at each of the ascending times. The headings are not wrapped.
  struct Tumble {
    std::vector<double> times;
    std::vector<double> headings;
  };

  // Returns the root's model-space rotation in `pose`, relative to its rotation at time 0.
  glm::dquat RotationSinceStart(std::span<const Transform> pose) const;
  // Samples the root at the clip's keys, and more densely where it turns fast.
  std::vector<Sample> SampleRoot(const ModelClip& clip) const;
  // Whether the root tilts so far in `samples` that its twist cannot be trusted.
  static bool IsTumble(std::span<const Sample> samples);
  // Estimates the turn in a tumble by two or three methods. Returns a list for each method, with the radians turned
  // from each sample to the next.
  static std::vector<std::vector<double>> MeasureTurns(std::span<const Sample> samples);
  // Computes the heading at each of one tumble's `samples`, using the steadiest estimate from MeasureTurns().
  static Tumble FollowTumble(std::span<const Sample> samples);

  const Skeleton& skeleton_;
  int root_;
  glm::dquat first_rotation_{1, 0, 0, 0};
  std::vector<Tumble> tumbles_;  // The tumbles, in order of time.
};

}  // namespace posecast
