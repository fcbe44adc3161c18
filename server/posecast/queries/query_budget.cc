#include "posecast/queries/query_budget.h"

#include <fmt/core.h>

namespace posecast {

absl::Status QueryBudget::Begin(int queries) {
  if (clock_ != nullptr) started_at_ = clock_();
  if (queries <= kMaxQueries) return absl::OkStatus();
  return Refuse(fmt::format("a call has at most {} queries", kMaxQueries));
}

bool QueryBudget::Allows(size_t results) {
  // Reading the clock costs more than testing one character does.
  constexpr size_t kChecksBetweenReadings = 16;
  if (clock_ != nullptr && ++checks_ % kChecksBetweenReadings == 0) is_late_ = clock_() - started_at_ > seconds_;
  return !is_late_ && results_ + results <= kMaxResults;
}

absl::Status QueryBudget::Spend(size_t results) {
  results_ += results;
  if (Allows(0)) return absl::OkStatus();
  return Refuse(is_late_ ? fmt::format("a call's queries may take {:g} s; send them in several calls", seconds_)
                         : fmt::format("a call's answers have at most {} results; ask for less", kMaxResults));
}

absl::Status QueryBudget::Refuse(const std::string& why) {
  has_refused_ = true;
  return absl::ResourceExhaustedError(why);
}

}  // namespace posecast
