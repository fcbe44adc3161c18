// The stretch of a clip that a playhead crosses in one advance.
#pragma once

#include <cstdint>
#include <limits>

namespace posecast::graph {

// The interval that a playhead crossed in one advance. Times are seconds in the direction of play, so 0 is a reversed
// clip's end.
struct Sweep {
  double from = 0;
  double to = 0;
  int64_t wraps = 0;  // How many times the playhead crossed the seam, where a loop's end meets its start.
  bool loops = false;
  bool reversed = false;
  bool is_first = false;  // Whether this is the first advance, which also fires the events exactly at `from`.
  // The *knee* is the one point in an advance at which the playhead may change speed, as when it stops at the clip's
  // end. It is `knee_distance` seconds of clip time past `from`, and `knee_fraction` of the way through the advance.
  // The speed is constant on either side.
  double knee_distance = 0;
  double knee_fraction = 0;
  // How far the playhead has to go from `from` until the next loop of its clock begins. A synced clip's clock is that
  // of its group.
  double next_loop_distance = std::numeric_limits<double>::infinity();
  int64_t first_loop = 0;  // The loops that a synced clip had made before the sweep.
};

}  // namespace posecast::graph
