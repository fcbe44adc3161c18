// Tells a node how the clips under it have just played. Warping and foot locking need that.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "posecast/graph/clips/sweep.h"
#include "posecast/rig/rig.h"

namespace posecast::graph {

// One advance of one clip. Its times are *unwrapped*: they are seconds in the direction of play, from the start of the
// loop that the advance began in, and they go on past the end of that loop.
struct PlayedClip {
  // The unwrapped times at which a window opens and closes.
  struct Window {
    double start;
    double end;
  };

  // These return where the playhead was before and after the advance.
  double from() const { return sweep.from; }
  double to() const { return sweep.to + static_cast<double>(sweep.wraps) * clip->duration(); }

  // Returns the first window with the id `name` that is open at some time from `time` to the end of the advance.
  std::optional<Window> FindWindow(uint64_t name, double time) const;
  // Returns the root motion from one time to another, which may be earlier. It includes the node's `motion_scale`.
  Motion MotionBetween(double start, double end) const;
  // Returns the length of the root's path from one time to a later one, in metres.
  double PathBetween(double start, double end) const;
  // Returns the time in the clip's file that an unwrapped time stands for.
  double FileTime(double time) const;

  const RigClip* clip;
  uint16_t index;   // The clip's index in its program's library.
  uint8_t library;  // That library's index.
  bool is_dominant;
  double weight;  // The product of the weights above the clip.
  Sweep sweep;
  double motion_scale = 1;
};

// Collects the clips that move a character, for as long as some node is watching. It belongs to a Workspace.
class ClipWatch {
 public:
  bool is_on() const { return watchers_ > 0; }
  void Add(const PlayedClip& clip) { played_.push_back(clip); }
  PlayedClip& last() { return played_.back(); }

  // Calls `advance`, and returns the clips that played meanwhile. They are valid until anything else advances.
  std::span<const PlayedClip> During(const auto& advance) {
    if (watchers_++ == 0) played_.clear();
    const size_t first = played_.size();
    advance();
    --watchers_;
    return std::span(played_).subspan(first);
  }

 private:
  int watchers_ = 0;
  std::vector<PlayedClip> played_;
};

}  // namespace posecast::graph
