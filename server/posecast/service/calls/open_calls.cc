#include "posecast/service/calls/open_calls.h"

#include <vector>

#include "posecast/service/calls/call.h"

namespace posecast {

void OpenCalls::Add(const std::shared_ptr<Call>& call) {
  const std::lock_guard lock(mutex_);
  calls_.insert(call);
}

void OpenCalls::Remove(const std::shared_ptr<Call>& call) {
  const std::lock_guard lock(mutex_);
  calls_.erase(call);
}

void OpenCalls::Poll() const {
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<Call>> calls(calls_.begin(), calls_.end());
  lock.unlock();
  for (const std::shared_ptr<Call>& call : calls) call->Poll();
}

size_t OpenCalls::size() const {
  const std::lock_guard lock(mutex_);
  return calls_.size();
}

}  // namespace posecast
