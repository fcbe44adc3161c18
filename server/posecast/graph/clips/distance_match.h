// Distance matching: finds the time in a clip at which its root is a given distance from a mark.
#pragma once

#include "posecast/rig/rig.h"

namespace posecast::graph {

// Moves the playhead of a start, a stop or a pivot so that the clip covers the ground that the character does.
class DistanceMatch {
 public:
  // The clip must have root motion. `mark` is the time that distances are measured from. With `settles`, the clip plays
  // on by itself once the mark is reached, as the end of a stop should.
  DistanceMatch(const RigClip& clip, double mark, bool settles)
      : clip_(&clip), mark_metres_(clip.root.PathTo(mark)), settles_(settles) {}

  // Returns the time from which the clip's root stays within a few millimetres of where it ends.
  static double RestTime(const RigClip& clip);

  // Returns where the playhead goes from `time` in an advance of `seconds`, if the root is to be `metres` past the
  // mark. That is negative before the mark. The playhead never goes back, and where the root stands still, it plays at
  // its usual speed.
  double Advance(double time, double seconds, double metres) const;

 private:
  const RigClip* clip_;
  double mark_metres_;  // The length of the root's path up to the mark.
  bool settles_;
};

}  // namespace posecast::graph
