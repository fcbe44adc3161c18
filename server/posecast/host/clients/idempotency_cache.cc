#include "posecast/host/clients/idempotency_cache.h"

#include <algorithm>

#include "posecast/base/assert.h"
#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

// The limits on what is kept in memory.
constexpr size_t kMaxResponses = 4096;
constexpr size_t kMaxResponseBytes = size_t{16} << 20;
constexpr size_t kMaxEvictedCallers = 65'536;
// The limits on what a checkpoint holds.
constexpr size_t kMaxSavedResponses = 512;
constexpr size_t kMaxSavedResponseBytes = size_t{1} << 20;

void WriteCallId(const IdempotencyCache::CallId& call, v1::CallId& out) {
  out.set_caller(call.caller);
  out.set_sequence(call.sequence);
}

}  // namespace

absl::StatusOr<const std::string*> IdempotencyCache::Find(const CallId& call) const {
  if (const auto found = responses_.find(call); found != responses_.end()) return &found->second;
  const auto evicted = evicted_.find(call.caller);
  if (evicted == evicted_.end() || call.sequence > evicted->second) return nullptr;
  return absl::AbortedError("this call is too old for the world to tell whether it was applied");
}

void IdempotencyCache::Store(const CallId& call, std::string response) {
  if (responses_.contains(call)) return;
  bytes_ += response.size();
  responses_[call] = std::move(response);
  order_.push_back(call);
  for (; order_.size() > kMaxResponses || (bytes_ > kMaxResponseBytes && order_.size() > 1); order_.pop_front()) {
    bytes_ -= responses_.extract(order_.front()).mapped().size();
    MarkEvicted(order_.front());
  }
  POSECAST_ASSERT(order_.size() == responses_.size());
}

void IdempotencyCache::MarkEvicted(const CallId& call) {
  const auto [entry, is_new] = evicted_.try_emplace(call.caller);
  entry->second = std::max(entry->second, call.sequence);
  if (is_new) evicted_callers_.push_back(call.caller);
  for (; evicted_callers_.size() > kMaxEvictedCallers; evicted_callers_.pop_front())
    evicted_.erase(evicted_callers_.front());
}

void IdempotencyCache::Save(v1::SavedAnswers& out) const {
  size_t first = order_.size();
  for (size_t bytes = 0; first > 0 && order_.size() - first < kMaxSavedResponses && bytes < kMaxSavedResponseBytes;)
    bytes += responses_.at(order_[--first]).size();
  std::map<uint64_t, uint64_t> evicted = evicted_;
  for (size_t i = 0; i < first; ++i)
    evicted[order_[i].caller] = std::max(evicted[order_[i].caller], order_[i].sequence);
  for (const auto& [caller, sequence] : evicted) WriteCallId({caller, sequence}, *out.add_forgotten());
  for (size_t i = first; i < order_.size(); ++i) {
    v1::SavedAnswer& answer = *out.add_answers();
    WriteCallId(order_[i], *answer.mutable_call());
    answer.set_response(responses_.at(order_[i]));
  }
}

void IdempotencyCache::Load(const v1::SavedAnswers& saved) {
  for (const v1::CallId& call : saved.forgotten()) MarkEvicted({call.caller(), call.sequence()});
  for (const v1::SavedAnswer& answer : saved.answers())
    Store({answer.call().caller(), answer.call().sequence()}, answer.response());
}

}  // namespace posecast
