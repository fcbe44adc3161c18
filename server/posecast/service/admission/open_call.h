// Counts an admitted call against the limits of its caller and of its connection, on any transport.
#pragma once

#include <optional>

#include "posecast/host/quota_lease.h"
#include "posecast/service/admission/admission.h"
#include "posecast/service/transport/connection_tracker.h"

namespace posecast {

// Holds one call's share of those limits, from Open() until Close(). One thread at a time may use it.
class OpenCall {
 public:
  // How many calls may be open at once, for one viewer and for one connection without a token.
  static constexpr size_t kMaxCallsPerViewer = 128;
  static constexpr size_t kMaxCallsWithoutToken = 4;
  // How long a viewer, or any client of a streaming method, has to send its first request.
  static constexpr double kRequestTimeoutSeconds = 10;
  // How long a client has to read the remaining responses of a call that has ended, before it is cut off.
  static constexpr double kDrainSeconds = 10;

  // Returns the error for a call whose first request is overdue.
  static absl::Status RequestTimeoutError();

  // Fails if the caller has too many calls open. Otherwise marks the connection as busy, and as trusted if the caller
  // is. `admission` and `connection` must outlive Close().
  absl::Status Open(const Admission& admission, const Rule& rule, Connection& connection, ServerContext& context);
  void Close();

 private:
  std::optional<QuotaLease> caller_lease_;
  std::optional<QuotaLease> connection_lease_;
};

}  // namespace posecast
