#include "posecast/client/internal/connection.h"

#include <algorithm>
#include <thread>

namespace posecast::internal {

Connection::Connection(std::string address, const ControlOptions& options)
    : address_(std::move(address)), patience_(options.retry_seconds), token_(options.credentials.token) {
  const absl::StatusOr<std::shared_ptr<grpc::Channel>> channel = OpenChannel(address_, options.credentials);
  opened_ = channel.status();
  if (channel.ok()) stub_ = v1::ControlService::NewStub(*channel);
}

void Connection::SetToken(std::string token) {
  const std::lock_guard lock(mutex_);
  token_ = std::move(token);
}

absl::StatusOr<Headers> Connection::HeadersFor(const std::string& world) const {
  const std::lock_guard lock(mutex_);
  return Headers::Of(world, token_);
}

absl::Status Connection::Attempt(const std::string& world, bool may_repeat,
                                 absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call) const {
  using Seconds = std::chrono::duration<double>;
  POSECAST_TRY(opened_);
  Seconds left = may_repeat && has_connected_ ? patience_ : Seconds(0);
  for (Seconds pause(0);; pause = std::min({2 * pause + Seconds(0.05), Seconds(0.5), left})) {
    POSECAST_ASSIGN(const Headers headers, HeadersFor(world));
    grpc::ClientContext context;
    headers.AddTo(context);
    context.set_deadline(std::chrono::system_clock::now() + kCallTimeout);
    const auto start = std::chrono::steady_clock::now();
    absl::Status status = FromGrpc(call(context), address_);
    const bool is_answered = !absl::IsUnavailable(status);
    if (is_answered || !(left > Seconds(0))) {
      if (is_answered || may_repeat) has_connected_ = is_answered;
      return status;
    }
    std::this_thread::sleep_for(pause);
    // However long the first took to fail, it is tried again.
    if (pause > Seconds(0)) left -= std::chrono::steady_clock::now() - start;
  }
}

}  // namespace posecast::internal
