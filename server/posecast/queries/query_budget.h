// The limits on the work and the results of one call's queries.
#pragma once

#include <cstddef>

#include <absl/status/status.h>

namespace posecast {

// Bounds the time and the memory that one call's queries take. A call that passes a limit is refused whole. Each call
// has its own budget, on the thread that answers it.
class QueryBudget {
 public:
  static constexpr int kMaxQueries = 100'000;
  // The most hits, or joints, sockets and hitboxes, that a call's answers may have together.
  static constexpr size_t kMaxResults = 200'000;

  // Returns a time in seconds.
  using Clock = double (*)();

  // Makes a budget with no limit on time, for a world in the caller's own process.
  QueryBudget() = default;
  // Makes a budget that runs out when `clock` has gone on by `seconds`.
  QueryBudget(Clock clock, double seconds) : clock_(clock), seconds_(seconds) {}

  // Starts the clock, for a call that has this many queries. Fails if they are too many.
  absl::Status Begin(int queries);
  // Returns whether the present query may go on, now that it has found `results`. Call it often during a long query.
  bool Allows(size_t results);
  // Counts a finished query's results, and fails if the call has passed a limit.
  absl::Status Spend(size_t results);

  // Returns whether Begin() or Spend() has failed.
  bool has_refused() const { return has_refused_; }

 private:
  absl::Status Refuse(const std::string& why);

  Clock clock_ = nullptr;
  double seconds_ = 0;
  double started_at_ = 0;
  size_t checks_ = 0;
  size_t results_ = 0;
  bool is_late_ = false;
  bool has_refused_ = false;
};

}  // namespace posecast
