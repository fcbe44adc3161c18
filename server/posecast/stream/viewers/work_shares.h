// Keeps any one untrusted viewer from slowing down a world or the other viewers.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/stream/subscriber/subscriber.h"

namespace posecast {

// Shares out a world's work on frames, so that no viewer can take it from the others.
//
// Each viewer has a share of every tick, for all its streams together, and frames within that share are always sent.
// Frames beyond it are deferred, and sent after the tick out of a pool of time that all viewers have in common. The
// viewer that has lately used the least of the pool goes first. When the pool is empty such frames are left out, and no
// event is lost. Subscribers that are not viewers are trusted, and always get their frames.
class WorkShares {
 public:
  // Each viewer's share of a tick, in the units of Subscriber::work(). It is enough for about 400 characters in a
  // packed encoding that nobody else watches.
  static constexpr double kWorkATick = 512;
  // The pool gains the first of these fractions of the time that passes, and one viewer may keep on using the second.
  static constexpr double kPoolShare = 1.0 / 2;
  static constexpr double kViewersShare = 1.0 / 3;

  // A function that makes and sends a frame for each of the subscribers.
  using Send = absl::FunctionRef<void(std::span<Subscriber* const>)>;

  // `clock` gives the time in seconds.
  WorkShares(std::function<double()> clock, double tick_rate) : clock_(std::move(clock)), period_(1 / tick_rate) {}

  // Pays each viewer's share for one tick. Call this once a tick.
  void Earn();
  // Sends the frames that are within their viewers' shares, and returns the subscribers that are left.
  std::vector<Subscriber*> SendWithinShares(std::vector<Subscriber*> ready, Send send);
  // Sends deferred frames out of the pool, and begins none after `most_seconds`. Returns whether there was time for
  // them all.
  bool SendFromPool(std::span<Subscriber* const> waiting, double most_seconds, Send send);

 private:
  // What one viewer has used.
  struct Account {
    double debt = 0;          // Work that the viewer has had, and that ticks have not yet paid for.
    double pool_seconds = 0;  // The time that it has taken from the pool, which fades as time passes.
  };

  // Fills the pool, and fades what viewers have used of it, for the time that has passed.
  void PassTime(double now);

  std::function<double()> clock_;
  double period_;                            // The length of a tick, in seconds.
  std::map<std::string, Account> accounts_;  // An account outlasts its streams, so that a new stream clears no debt.
  double pool_seconds_ = 0;                  // The time that the pool has left.
  double time_ = clock_();                   // When PassTime last ran.
};

}  // namespace posecast
