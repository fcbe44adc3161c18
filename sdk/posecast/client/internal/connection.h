#pragma once

#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include "posecast/client/internal/channel.h"
#include "posecast/v1/control.grpc.pb.h"
#include "posecast/wire/internal/messages.h"
#include "posecast/wire/internal/try.h"

namespace posecast::internal {

using ControlStub = v1::ControlService::Stub;
template <typename Request, typename Response>
using Method = grpc::Status (ControlStub::*)(grpc::ClientContext*, const Request&, Response*);

// A ControlClient's channel. Any thread may use it.
class Connection {
 public:
  explicit Connection(const std::string& address)
      : address_(address), stub_(v1::ControlService::NewStub(OpenChannel(address))) {}

  uint64_t NextSequence() const { return ++sequence_; }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Request, Response> method, Request request) const {
    Response response;
    POSECAST_TRY(Call(method, request, response));
    return response;
  }

  // A call that changes a world gets an id, so it can be sent again if the connection breaks under it.
  template <typename Request, typename Response>
  absl::Status Call(Method<Request, Response> method, Request& request, Response& response) const {
    int retries = 0;
    if constexpr (requires { request.call(); }) {
      request.mutable_call()->set_caller(caller_);
      if (request.call().sequence() == 0) request.mutable_call()->set_sequence(NextSequence());
      retries = has_connected_ ? kRetries : 0;
    }
    for (std::chrono::milliseconds pause(0);; pause = 3 * pause + std::chrono::milliseconds(100), --retries) {
      grpc::ClientContext context;
      context.set_deadline(std::chrono::system_clock::now() + kCallTimeout);
      absl::Status status = FromGrpc((*stub_.*method)(&context, request, &response), address_);
      has_connected_ = !absl::IsUnavailable(status);
      if (!absl::IsUnavailable(status) || retries == 0) return status;
      std::this_thread::sleep_for(pause);
    }
  }

 private:
  static constexpr int kRetries = 4;

  std::string address_;
  std::unique_ptr<ControlStub> stub_;
  const uint64_t caller_ = uint64_t{std::random_device()()} << 32 | std::random_device()() | 1;
  mutable std::atomic<uint64_t> sequence_ = 0;
  mutable std::atomic<bool> has_connected_ = false;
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
