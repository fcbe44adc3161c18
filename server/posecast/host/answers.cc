#include "posecast/host/answers.h"

#include <algorithm>

#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

constexpr size_t kMostAnswers = 4096;
constexpr size_t kMostAnswerBytes = size_t{16} << 20;
constexpr size_t kMostCallers = 65'536;
constexpr size_t kMostSavedAnswers = 512;
constexpr size_t kMostSavedBytes = size_t{1} << 20;

void WriteCall(const Answers::Call& call, v1::CallId& out) {
  out.set_caller(call.caller);
  out.set_sequence(call.sequence);
}

}  // namespace

absl::StatusOr<const std::string*> Answers::Find(const Call& call) const {
  if (const auto found = answers_.find(call); found != answers_.end()) return &found->second;
  const auto forgotten = forgotten_.find(call.caller);
  if (forgotten == forgotten_.end() || call.sequence > forgotten->second) return nullptr;
  return absl::AbortedError("this call is too old for the world to tell whether it was applied");
}

void Answers::Keep(const Call& call, std::string answer) {
  if (answers_.contains(call)) return;
  bytes_ += answer.size();
  answers_[call] = std::move(answer);
  order_.push_back(call);
  for (; order_.size() > kMostAnswers || (bytes_ > kMostAnswerBytes && order_.size() > 1); order_.pop_front()) {
    bytes_ -= answers_.extract(order_.front()).mapped().size();
    Forget(order_.front());
  }
}

void Answers::Forget(const Call& call) {
  const auto [entry, is_new] = forgotten_.try_emplace(call.caller);
  entry->second = std::max(entry->second, call.sequence);
  if (is_new) callers_.push_back(call.caller);
  for (; callers_.size() > kMostCallers; callers_.pop_front()) forgotten_.erase(callers_.front());
}

void Answers::Save(v1::SavedAnswers& out) const {
  size_t first = order_.size();
  for (size_t bytes = 0; first > 0 && order_.size() - first < kMostSavedAnswers && bytes < kMostSavedBytes;)
    bytes += answers_.at(order_[--first]).size();
  std::map<uint64_t, uint64_t> forgotten = forgotten_;
  for (size_t i = 0; i < first; ++i)
    forgotten[order_[i].caller] = std::max(forgotten[order_[i].caller], order_[i].sequence);
  for (const auto& [caller, sequence] : forgotten) WriteCall({caller, sequence}, *out.add_forgotten());
  for (size_t i = first; i < order_.size(); ++i) {
    v1::SavedAnswer& answer = *out.add_answers();
    WriteCall(order_[i], *answer.mutable_call());
    answer.set_response(answers_.at(order_[i]));
  }
}

void Answers::Load(const v1::SavedAnswers& saved) {
  for (const v1::CallId& call : saved.forgotten()) Forget({call.caller(), call.sequence()});
  for (const v1::SavedAnswer& answer : saved.answers())
    Keep({answer.call().caller(), answer.call().sequence()}, answer.response());
}

}  // namespace posecast
