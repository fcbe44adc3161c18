#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/stream/subscriber.h"

namespace posecast {

// Shares out a world's work on frames, so that no viewer can take it from the others.
//
// Each viewer has a share of every tick, for all its streams together, and frames within that share are always sent.
// Frames beyond it are deferred, and sent after the tick out of a pool of time that all viewers have in common. The
// viewer that has lately used the least of the pool goes first. When the pool is empty such frames are left out, and no
// event is lost. Subscribers that are not viewers are trusted, and always get their frames.
class WorkShares {
 public:
  // In the units of Subscriber::work(). It is enough for about 400 characters in a packed encoding that nobody else
  // watches.
  static constexpr double kWorkATick = 512;
  // The pool has this part of the time that passes, and one viewer may keep on using this part.
  static constexpr double kPoolShare = 1.0 / 2;
  static constexpr double kViewersShare = 1.0 / 3;

  // Makes and sends a frame for each.
  using Send = absl::FunctionRef<void(std::span<Subscriber* const>)>;

  WorkShares(std::function<double()> clock, double tick_rate) : clock_(std::move(clock)), period_(1 / tick_rate) {}

  // Call this once a tick.
  void Earn();
  // Sends the frames that are within their viewers' shares, and returns the subscribers that are left.
  std::vector<Subscriber*> SendWithinShares(std::vector<Subscriber*> ready, Send send);
  // Begins no frame after so many seconds. Returns whether there was time for them all.
  bool SendFromPool(std::span<Subscriber* const> waiting, double most_seconds, Send send);

 private:
  struct Account {
    double debt = 0;          // Work that the viewer has had, and that ticks have not yet paid for.
    double pool_seconds = 0;  // These fade as time passes.
  };

  // Fills the pool, and fades what viewers have used of it, for the time that has passed.
  void PassTime(double now);

  std::function<double()> clock_;
  double period_;
  std::map<std::string, Account> accounts_;  // An account outlasts its streams, so that a new stream clears no debt.
  double pool_seconds_ = 0;
  double time_ = clock_();
};

}  // namespace posecast
