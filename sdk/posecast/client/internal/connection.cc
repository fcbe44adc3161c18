#include "posecast/client/internal/connection.h"

#include <algorithm>
#include <thread>

namespace posecast::internal {

Connection::Connection(std::string address, const ControlOptions& options)
    : address_(std::move(address)), retry_time_(options.retry_seconds), credentials_(options.credentials) {
  const absl::StatusOr<std::shared_ptr<grpc::Channel>> channel = OpenChannel(address_, options.credentials);
  open_status_ = channel.status();
  channel_ = channel.value_or(nullptr);
  if (channel.ok()) stub_ = v1::ControlService::NewStub(channel_);
}

void Connection::SetToken(std::string token) {
  const std::lock_guard lock(mutex_);
  credentials_.token = std::move(token);
}

absl::StatusOr<Headers> Connection::HeadersFor(const std::string& world) const {
  const std::lock_guard lock(mutex_);
  return Headers::Of(world, address_, credentials_);
}

// This wait is needed because gRPC makes progress on a connection only while a thread waits on it, and a call that
// fails immediately never waits.
void Connection::WaitToReconnect(std::chrono::duration<double> timeout) const {
  if (channel_->GetState(/*try_to_connect=*/false) != GRPC_CHANNEL_TRANSIENT_FAILURE) return;
  channel_->WaitForConnected(std::chrono::system_clock::now() + std::chrono::ceil<std::chrono::milliseconds>(timeout));
}

absl::Status Connection::CallWithRetries(const std::string& world, bool may_retry,
                                         absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call) const {
  using Seconds = std::chrono::duration<double>;
  POSECAST_TRY(open_status_);
  WaitToReconnect(Seconds(0.05));
  Seconds left = may_retry && has_connected_ ? retry_time_ : Seconds(0);
  for (Seconds pause(0);; pause = std::min({2 * pause + Seconds(0.05), Seconds(0.5), left})) {
    POSECAST_ASSIGN(const Headers headers, HeadersFor(world));
    grpc::ClientContext context;
    headers.AddTo(context);
    context.set_deadline(std::chrono::system_clock::now() + kCallTimeout);
    const auto start = std::chrono::steady_clock::now();
    absl::Status status = FromGrpc(call(context), address_);
    const bool is_answered = !absl::IsUnavailable(status);
    if (is_answered || !(left > Seconds(0))) {
      if (is_answered || may_retry) has_connected_ = is_answered;
      return status;
    }
    const auto next = std::chrono::steady_clock::now() + pause;
    WaitToReconnect(pause);
    std::this_thread::sleep_until(next);
    // The first attempt's time does not count, so that there is a second one however long the first took to fail.
    if (pause > Seconds(0)) left -= std::chrono::steady_clock::now() - start;
  }
}

}  // namespace posecast::internal
