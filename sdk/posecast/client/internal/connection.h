// The connection under a ControlClient, which adds headers to each call and retries it if the connection breaks.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <random>

#include <absl/functional/function_ref.h>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/client/control.h"
#include "posecast/v1/control.grpc.pb.h"

namespace posecast::internal {

using ControlStub = v1::ControlService::Stub;
// A pointer to one of the stub's unary RPC methods.
template <typename Request, typename Response>
using Method = grpc::Status (ControlStub::*)(grpc::ClientContext*, const Request&, Response*);

// The gRPC channel that a ControlClient and its copies share. Any thread may use it.
class Connection {
 public:
  Connection(std::string address, const ControlOptions& options);

  void SetToken(std::string token);
  // Returns the next sequence number for a CallId, the idempotency key by which the server recognises a retry.
  uint64_t NextSequence() const { return ++sequence_; }
  const std::string& address() const { return address_; }

  // Makes a call, and returns its response. If `request` names no world, a proxy routes it to the server that hosts the
  // world `route`.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Request, Response> method, Request request,
                                const std::string& route = "") const {
    Response response;
    POSECAST_TRY(Call(method, request, response, route));
    return response;
  }

  // Makes a call with messages that the caller owns. A request that changes a world is given an idempotency key, so
  // that it can be retried if the connection breaks.
  template <typename Request, typename Response>
  absl::Status Call(Method<Request, Response> method, Request& request, Response& response,
                    const std::string& route = "") const {
    // Every other call has an id, or is idempotent.
    constexpr bool kMayRetry = !std::is_same_v<Request, v1::CreateWorldRequest> &&
                               !std::is_same_v<Request, v1::DeleteWorldRequest> &&
                               !std::is_same_v<Request, v1::ControlReplayRequest>;
    if constexpr (requires { request.call(); }) {
      request.mutable_call()->set_caller(caller_);
      if (request.call().sequence() == 0) request.mutable_call()->set_sequence(NextSequence());
    }
    const std::string* world = &route;
    if constexpr (requires { request.world(); }) world = request.world().empty() ? &route : &request.world();
    return CallWithRetries(*world, kMayRetry, [&](grpc::ClientContext& context) {
      return (*stub_.*method)(&context, request, &response);
    });
  }

 private:
  absl::StatusOr<Headers> HeadersFor(const std::string& world) const;
  // If the channel has failed, waits up to `timeout` for it to reconnect.
  void WaitToReconnect(std::chrono::duration<double> timeout) const;
  // Runs `call`. If `may_retry` is true, retries it while the server is unavailable, for up to `retry_time_`.
  absl::Status CallWithRetries(const std::string& world, bool may_retry,
                               absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call) const;

  std::string address_;
  std::chrono::duration<double> retry_time_;
  absl::Status open_status_;  // Says why there is no channel, if there is none.
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<ControlStub> stub_;
  // The random, nonzero `caller` of every CallId from this connection.
  const uint64_t caller_ = uint64_t{std::random_device()()} << 32 | std::random_device()() | 1;
  mutable std::atomic<uint64_t> sequence_ = 0;
  // True if the server has answered, and no call has given up on it since. While it is false, calls are not retried.
  mutable std::atomic<bool> has_connected_ = false;

  mutable std::mutex mutex_;  // Guards `credentials_`.
  Credentials credentials_;
};

// Returns a new request with its `world` field set.
template <typename Request>
Request RequestFor(const std::string& world) {
  Request request;
  request.set_world(world);
  return request;
}

}  // namespace posecast::internal
