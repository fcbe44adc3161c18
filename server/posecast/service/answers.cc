#include "posecast/service/answers.h"

#include <algorithm>

namespace posecast {
namespace {

constexpr size_t kMostAnswers = 4096;
constexpr size_t kMostAnswerBytes = size_t{16} << 20;
constexpr size_t kMostCallers = 65'536;

}  // namespace

absl::StatusOr<const std::string*> Answers::Find(const Call& call) const {
  if (const auto found = answers_.find(call); found != answers_.end()) return &found->second;
  const auto forgotten = forgotten_.find(call.caller);
  if (forgotten == forgotten_.end() || call.sequence > forgotten->second) return nullptr;
  return absl::AbortedError("this call is too old for the world to tell whether it was applied");
}

void Answers::Keep(const Call& call, std::string answer) {
  bytes_ += answer.size();
  answers_[call] = std::move(answer);
  order_.push_back(call);
  for (; order_.size() > kMostAnswers || (bytes_ > kMostAnswerBytes && order_.size() > 1); order_.pop_front()) {
    const Call& oldest = order_.front();
    bytes_ -= answers_.extract(oldest).mapped().size();
    const auto [entry, is_new] = forgotten_.try_emplace(oldest.caller);
    entry->second = std::max(entry->second, oldest.sequence);
    if (is_new) callers_.push_back(oldest.caller);
  }
  for (; callers_.size() > kMostCallers; callers_.pop_front()) forgotten_.erase(callers_.front());
}

}  // namespace posecast
