#include "posecast/service/admission/open_call.h"

#include <fmt/core.h>

#include "posecast/host/world/world_thread.h"

namespace posecast {

absl::Status OpenCall::RequestTimeoutError() {
  return absl::DeadlineExceededError(
      fmt::format("a call's first message must come within {:g} s", kRequestTimeoutSeconds));
}

absl::Status OpenCall::Open(const Admission& admission, const Rule& rule, Connection& connection,
                            ServerContext& context) {
  const size_t limit = !admission.is_viewer() ? context.limits.subscribers + 2 * WorldThread::kMaxWaitingCalls
                       : rule.least           ? kMaxCallsPerViewer
                                              : kMaxCallsWithoutToken;
  if (!caller_lease_.emplace(admission.caller->open_calls()).TryAdd(1, limit))
    return context.metrics.Refuse(Limit::kOpenCalls, fmt::format("a caller may have {} calls open at once", limit));

  if (rule.least) connection_lease_.emplace(connection.calls()).Set(1);
  if (!admission.is_viewer()) connection.Trust();
  return absl::OkStatus();
}

void OpenCall::Close() {
  caller_lease_.reset();
  connection_lease_.reset();
}

}  // namespace posecast
