// The limits on the work and the results of one call's queries.
#pragma once

#include <cstddef>

#include <absl/status/status.h>

namespace posecast {

// Bounds the time and the memory that one call's queries take. A call that exceeds a limit fails entirely. Each call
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
  // Makes a budget that runs out when `clock` has advanced by `seconds`.
  QueryBudget(Clock clock, double seconds) : clock_(clock), seconds_(seconds) {}

  // Starts timing a call. Fails if `queries` exceeds kMaxQueries.
  absl::Status Begin(int queries);
  // Returns whether the current query may continue, having found `results` so far. Call it often during a long query.
  bool Allows(size_t results);
  // Counts a finished query's results, and fails if the call has exceeded a limit.
  absl::Status Spend(size_t results);

  // Returns whether Begin() or Spend() has failed.
  bool has_refused() const { return has_refused_; }

 private:
  // Sets `has_refused_`, and returns RESOURCE_EXHAUSTED with the message `why`.
  absl::Status Refuse(const std::string& why);

  Clock clock_ = nullptr;
  double seconds_ = 0;
  double started_at_ = 0;
  size_t checks_ = 0;     // Counts the calls of Allows(), which reads the clock only now and then.
  size_t results_ = 0;    // The results that have been spent so far.
  bool is_late_ = false;  // Whether the time has run out.
  bool has_refused_ = false;
};

}  // namespace posecast
