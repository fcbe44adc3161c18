#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/world/box_tree.h"
#include "posecast/world/character.h"
#include "posecast/world/threads.h"

namespace posecast {

// One character at the end of one tick: enough to pose it again.
struct Trace {
  CharacterId id;
  uint64_t game_id;
  Placement placement;
  const Rig* rig;
  Recipe recipe;
  std::shared_ptr<const Follow> follow;
  uint32_t teleports;
  uint32_t groups;
  float reach;  // Of its hitboxes, from its origin.
  float slack;  // How much further than its rig's bounds they may get.
};

// A world's last ticks, as recipes.
class History {
 public:
  class Tick {
   public:
    const Trace* Find(CharacterId id, size_t likely_place = 0) const;
    std::span<const Trace> traces() const { return traces_; }
    // Of their places in traces(). It is built when it is first asked for.
    const BoxTree& tree() const;

   private:
    friend History;

    double SwingOf(const Trace& trace) const;

    std::vector<Trace> traces_;                       // By id.
    std::vector<std::vector<Operation>> operations_;  // Of each chunk.
    mutable BoxTree tree_;
    mutable bool has_tree_ = false;
    mutable std::optional<double> longest_step_;
  };

  // It keeps that many besides the newest, which is at first an empty tick 0.
  explicit History(size_t ticks) : ticks_(ticks + 1) {}

  // After the newest, or in place of one that it has, whose successors it forgets. Any other starts it afresh.
  void Record(uint64_t tick, std::span<const CharacterId> ids,
              absl::FunctionRef<const SavedCharacter&(size_t)> character_at, const Threads& threads);
  void ForgetAllButNewest() { oldest_ = newest_; }

  uint64_t oldest() const { return oldest_; }
  uint64_t newest() const { return newest_; }
  const Tick& operator[](uint64_t tick) const { return ticks_[tick % ticks_.size()]; }
  // The furthest that anyone's bounds moved on the way to that tick from the one before, other than by a teleport.
  double LongestStepTo(uint64_t tick) const;

 private:
  std::span<const Library* const> Keep(const graph::Instance& instance);

  std::vector<Tick> ticks_;
  uint64_t oldest_ = 0;
  uint64_t newest_ = 0;

  // A character's own list changes with its slots, so traces point to these.
  struct ByContent {
    using is_transparent = void;
    bool operator()(std::span<const Library* const> a, std::span<const Library* const> b) const {
      return std::ranges::lexicographical_compare(a, b);
    }
  };
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
  std::set<std::vector<const Library*>, ByContent> library_lists_;
};

}  // namespace posecast
