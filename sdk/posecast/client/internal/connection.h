#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <random>

#include <absl/functional/function_ref.h>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/client/control.h"
#include "posecast/messages/messages.h"
#include "posecast/v1/control.grpc.pb.h"

namespace posecast::internal {

using ControlStub = v1::ControlService::Stub;
template <typename Request, typename Response>
using Method = grpc::Status (ControlStub::*)(grpc::ClientContext*, const Request&, Response*);

// A ControlClient's channel. Any thread may use it.
class Connection {
 public:
  Connection(std::string address, const ControlOptions& options);

  void SetToken(std::string token);
  uint64_t NextSequence() const { return ++sequence_; }

  // A request that names no world goes to the server of `route`.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Request, Response> method, Request request,
                                const std::string& route = "") const {
    Response response;
    POSECAST_TRY(Call(method, request, response, route));
    return response;
  }

  // A call that changes a world gets an id, so it can be sent again if the connection breaks under it.
  template <typename Request, typename Response>
  absl::Status Call(Method<Request, Response> method, Request& request, Response& response,
                    const std::string& route = "") const {
    // All others have an id, or do the same however often they are made.
    constexpr bool kMayRepeat =
        !std::is_same_v<Request, v1::CreateWorldRequest> && !std::is_same_v<Request, v1::DeleteWorldRequest>;
    if constexpr (requires { request.call(); }) {
      request.mutable_call()->set_caller(caller_);
      if (request.call().sequence() == 0) request.mutable_call()->set_sequence(NextSequence());
    }
    const std::string* world = &route;
    if constexpr (requires { request.world(); }) world = request.world().empty() ? &route : &request.world();
    return Attempt(*world, kMayRepeat,
                   [&](grpc::ClientContext& context) { return (*stub_.*method)(&context, request, &response); });
  }

 private:
  absl::StatusOr<Headers> HeadersFor(const std::string& world) const;
  void LetItConnect(std::chrono::duration<double> patience) const;
  absl::Status Attempt(const std::string& world, bool may_repeat,
                       absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call) const;

  std::string address_;
  std::chrono::duration<double> patience_;
  absl::Status opened_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<ControlStub> stub_;
  const uint64_t caller_ = uint64_t{std::random_device()()} << 32 | std::random_device()() | 1;
  mutable std::atomic<uint64_t> sequence_ = 0;
  mutable std::atomic<bool> has_connected_ = false;  // And has not given up since. Until then, calls fail at once.

  mutable std::mutex mutex_;
  Credentials credentials_;
};

template <typename Request>
Request RequestFor(const std::string& world) {
  Request request;
  request.set_world(world);
  return request;
}

inline absl::Status CheckCount(int results, size_t entries) {
  return std::cmp_equal(results, entries) ? absl::OkStatus()
                                          : absl::DataLossError("the server did not answer each entry of the batch");
}

inline absl::StatusOr<std::vector<absl::StatusOr<CharacterId>>> ReadSpawned(const v1::SpawnResponse& response,
                                                                            size_t count) {
  POSECAST_TRY(CheckCount(response.results_size(), count));
  POSECAST_TRY(CheckCount(response.characters_size(), count));
  std::vector<absl::StatusOr<CharacterId>> ids;
  for (int i = 0; i < response.results_size(); ++i) {
    const absl::Status status = wire::Read(response.results(i));
    ids.push_back(status.ok() ? absl::StatusOr<CharacterId>(response.characters(i)) : status);
  }
  return ids;
}

}  // namespace posecast::internal
