#include "posecast/loadtest/load/misbehaving_viewer.h"

#include <array>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/v1/stream.pb.h"

namespace posecast::loadtest {
namespace {

constexpr const char* kDownload = "/posecast.v1.StreamService/Download";
constexpr const char* kSpawn = "/posecast.v1.ControlService/Spawn";
constexpr int kMeshCopies = 65'536;  // The most files that one request may ask for.

// Returns the ids from 1 to `last`.
std::vector<CharacterId> IdsUpTo(size_t last) {
  std::vector<CharacterId> ids(last);
  std::iota(ids.begin(), ids.end(), 1);
  return ids;
}

// Returns a serialized SubscribeRequest that starts a stream.
std::string StartRequest(const std::string& world, const Subscription& subscription) {
  v1::SubscribeRequest request;
  request.mutable_start()->set_world(world);
  wire::Write(subscription, *request.mutable_start());
  return request.SerializeAsString();
}

// Returns a serialized SubscribeRequest that replaces the stream's interest.
std::string InterestRequest(const Interest& interest) {
  v1::SubscribeRequest request;
  wire::Write(interest, *request.mutable_interest());
  return request.SerializeAsString();
}

// Returns a serialized SubscribeRequest that acknowledges the frame of `tick`.
std::string AcknowledgeRequest(uint64_t tick) {
  v1::SubscribeRequest request;
  request.set_acknowledge(tick);
  return request.SerializeAsString();
}

}  // namespace

MisbehavingViewer::MisbehavingViewer(const WorldContext& context, Credentials credentials, CallTotals& totals)
    : context_(context),
      target_{context.stream_address, context.world, std::move(credentials), stop_.get_token(), totals} {}

MisbehavingViewer::Way MisbehavingViewer::WayOf(StreamTransport transport, size_t index) {
  using Self = MisbehavingViewer;
  const bool is_grpc = FirstTransportOf(transport) == StreamTransport::kGrpc;
  const auto ways = std::to_array<Way>({
      {&Self::WatchEveryone, 16, 0.1},
      {&Self::SendHugeInterests, 4, 0.5},
      {&Self::NeverStart, 160, 1},
      {&Self::SendHugeRequest, 2, 0.5},
      {is_grpc ? &Self::DownloadForEver : &Self::DownloadInStream, 4, 0.1, kDownload},
      {&Self::ResumeFromLongAgo, 2, 0.1},
      {is_grpc ? &Self::NeverRead : &Self::StopReading, 16, 0.1},
      {&Self::FloodWithInterests, 4, 0.1},
      // Each WebSocket is a connection. Without a pause, they would use up the ports that honest clients need too.
      is_grpc ? Way{&Self::MakeEmptyCall, 4, 0, kDownload} : Way{&Self::FloodWithPings, 4, 0.05},
  });
  return ways[index % ways.size()];
}

absl::StatusOr<std::unique_ptr<MisbehavingViewer>> MisbehavingViewer::Start(const WorldContext& context, size_t index,
                                                                            CallTotals& totals) {
  POSECAST_ASSIGN(const Credentials credentials,
                  context.CredentialsOf(fmt::format("{}-misbehaving-{}", context.world, index + 1)));
  auto viewer = std::make_unique<MisbehavingViewer>(context, credentials, totals);
  if (FirstTransportOf(context.scenario.transport) == StreamTransport::kGrpc) {
    POSECAST_ASSIGN(viewer->channel_, internal::OpenChannel(context.stream_address, credentials));
  }
  POSECAST_TRY(viewer->FetchWorldIds());

  Way way = WayOf(context.scenario.transport, index);
  for (int thread = 0; thread < way.threads; ++thread) {
    // The huge requests go to a method that a viewer may not call, and to one that it may.
    if (way.abuse == &MisbehavingViewer::SendHugeRequest) way.grpc_method = thread % 2 == 0 ? kSpawn : kDownload;
    viewer->threads_.emplace_back([own = viewer.get(), way, thread] {
      for (int attempt = thread; own->Pause(way.pause_seconds); ++attempt) {
        const absl::StatusOr<std::unique_ptr<RawCall>> call = own->Open(way);
        if (!own->context_.recorder.Check(call.status())) return;
        (own->*way.abuse)(**call, attempt);
      }
    });
  }
  return viewer;
}

absl::StatusOr<std::unique_ptr<RawCall>> MisbehavingViewer::Open(const Way& way) const {
  return channel_ != nullptr ? OpenGrpcCall(target_, *channel_, way.grpc_method) : OpenWebSocketCall(target_);
}

bool MisbehavingViewer::Pause(double seconds) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, target_.stop, std::chrono::duration<double>(seconds),
                                                 [this] { return target_.stop.stop_requested(); });
}

absl::Status MisbehavingViewer::FetchWorldIds() {
  POSECAST_ASSIGN(const std::unique_ptr<RawCall> call, Open({}));
  call->Write(StartRequest(context_.world, {.interest = {.radius = 1e6, .nearest = 1}, .encoding = Encoding::kPlain}));
  v1::SubscribeResponse first;
  if (std::string response; !call->Read(response) || !first.ParseFromString(response)) {
    return absl::PermissionDeniedError(
        fmt::format("a misbehaving viewer could not subscribe at {}; is --token-key that server's?", target_.address));
  }
  world_id_ = first.frame().opening().world_id();
  first_tick_ = first.frame().tick();
  if (!first.frame().rigs().empty()) rig_ = first.frame().rigs(0).id();
  return absl::OkStatus();
}

// Each stream asks for a different encoding and tier, so that the server cannot share the work of encoding them.
void MisbehavingViewer::WatchEveryone(RawCall& call, int attempt) const {
  call.Write(StartRequest(context_.world, {.interest = {.finest_tier = static_cast<uint32_t>(attempt / 3 % 5)},
                                           .encoding = static_cast<Encoding>(1 + attempt % 3)}));
  while (call.ReadAndAcknowledge()) continue;
}

// Alternates between an interest that is past the server's limit and one that is just within it.
void MisbehavingViewer::SendHugeInterests(RawCall& call, int attempt) const {
  static const std::array interests = {InterestRequest({.characters = IdsUpTo(1'000'000)}),
                                       InterestRequest({.characters = IdsUpTo(100'000)})};
  call.Write(StartRequest(context_.world, {}));
  call.Write(interests[attempt % 2]);
  while (call.ReadAndAcknowledge()) continue;
}

void MisbehavingViewer::NeverStart(RawCall& call, int /*attempt*/) const { call.Skip(); }

// Sends a request that holds 8 MiB of empty messages.
void MisbehavingViewer::SendHugeRequest(RawCall& call, int /*attempt*/) const {
  static const std::string request = [] {
    std::string bytes(size_t{8} << 20, '\0');
    for (size_t i = 0; i < bytes.size(); i += 2) bytes[i] = '\x12';
    return bytes;
  }();
  call.Write(request);
  call.Skip();
}

void MisbehavingViewer::ResumeFromLongAgo(RawCall& call, int /*attempt*/) const {
  call.Write(
      StartRequest(context_.world, {.resume = Resume{world_id_, first_tick_, IdsUpTo(context_.scenario.characters)}}));
  call.Skip();
}

// Alternates between seeing everyone and nobody, so that all characters keep entering and leaving the view.
void MisbehavingViewer::FloodWithInterests(RawCall& call, int /*attempt*/) const {
  const std::array interests = {InterestRequest({}), InterestRequest({.radius = 0})};
  call.Write(StartRequest(context_.world, {}));
  for (size_t frame = 0; call.ReadAndAcknowledge(); ++frame) {
    for (int i = 0; i < 20; ++i) call.Write(interests[frame % 2]);
  }
}

void MisbehavingViewer::DownloadForEver(RawCall& call, int /*attempt*/) const {
  v1::DownloadRequest request;
  request.mutable_meshes()->Resize(kMeshCopies, rig_);
  call.Write(request.SerializeAsString());
  while (call.Skip()) continue;
}

void MisbehavingViewer::NeverRead(RawCall& call, int /*attempt*/) const {
  call.Write(StartRequest(context_.world, {.encoding = Encoding::kPlain}));
  while (Pause(1) && call.Write(AcknowledgeRequest(first_tick_))) continue;
}

void MisbehavingViewer::MakeEmptyCall(RawCall& call, int /*attempt*/) const {
  call.Write("");
  call.Skip();
}

void MisbehavingViewer::DownloadInStream(RawCall& call, int /*attempt*/) const {
  v1::SubscribeRequest request;
  request.mutable_download()->mutable_meshes()->Resize(kMeshCopies, rig_);
  call.Write(StartRequest(context_.world, {.interest = {.radius = 0}}));
  call.Write(request.SerializeAsString());
  while (call.ReadAndAcknowledge()) continue;
}

// A socket that is not read cannot tell when it has been closed, so this waits as long as a server bears silence.
void MisbehavingViewer::StopReading(RawCall& call, int /*attempt*/) const {
  constexpr double kSilenceSeconds = 30;
  call.Write(StartRequest(context_.world, {.encoding = Encoding::kPlain}));
  if (call.ReadAndAcknowledge()) Pause(kSilenceSeconds);
}

void MisbehavingViewer::FloodWithPings(RawCall& call, int /*attempt*/) const {
  v1::SubscribeRequest ping;
  ping.set_ping(1);
  call.Write(StartRequest(context_.world, {.interest = {.radius = 0}}));
  // It sends a hundred ahead, so that the round trip does not slow it down.
  for (int i = 0; i < 100; ++i) call.Write(ping.SerializeAsString());
  while (call.Write(ping.SerializeAsString()) && call.ReadAndAcknowledge()) continue;
}

}  // namespace posecast::loadtest
