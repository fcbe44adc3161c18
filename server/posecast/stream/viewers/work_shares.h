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

// Schedules the CPU time that a world spends on making frames, so that no viewer can starve the others.
//
// Each viewer has a share of every tick, for all its streams together, and frames within that share are always sent.
// Frames beyond it are deferred, and sent after the tick out of a pool of time that all viewers have in common. The
// viewer that has lately used the least of the pool goes first. When the pool is empty such frames are left out, and no
// event is lost. Subscribers that are not viewers are trusted, and always get their frames.
class WorkShares {
 public:
  // Each viewer's share of a tick, in the units of Subscriber::work(). It is enough for about 400 characters in a
  // packed encoding that nobody else watches.
  static constexpr double kWorkPerTick = 512;
  // The pool refills at this fraction of real time.
  static constexpr double kPoolShare = 1.0 / 2;
  // The largest fraction of real time that one viewer may draw from the pool, when sustained.
  static constexpr double kViewersShare = 1.0 / 3;

  // A function that makes and sends a frame for each of the subscribers.
  using Send = absl::FunctionRef<void(std::span<Subscriber* const>)>;

  // `clock` gives the time in seconds.
  WorkShares(std::function<double()> clock, double tick_rate) : clock_(std::move(clock)), period_(1 / tick_rate) {}

  // Credits each viewer with its share of one tick. Call this once a tick.
  void Earn();
  // Calls `send` for the subscribers in `ready` that are trusted or within their shares, and returns the rest, whose
  // frames are deferred.
  std::vector<Subscriber*> SendWithinShares(std::vector<Subscriber*> ready, Send send);
  // Sends the deferred frames of `waiting`, and charges their time to the pool. It starts no frame after
  // `most_seconds`. Returns whether all were sent.
  bool SendFromPool(std::span<Subscriber* const> waiting, double most_seconds, Send send);

 private:
  // What one viewer has used.
  struct Account {
    double debt = 0;          // Work done for the viewer that Earn has not yet paid off.
    double pool_seconds = 0;  // The time that it has taken from the pool, which decays exponentially.
  };

  // Refills the pool, and decays each viewer's `pool_seconds`, for the time elapsed up to `now`.
  void PassTime(double now);

  std::function<double()> clock_;
  double period_;                            // The length of a tick, in seconds.
  std::map<std::string, Account> accounts_;  // An account outlasts its streams, so that a new stream clears no debt.
  double pool_seconds_ = 0;                  // The time that the pool has left.
  double time_ = clock_();                   // When PassTime last ran.
};

}  // namespace posecast
