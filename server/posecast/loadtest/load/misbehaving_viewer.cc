#include "posecast/loadtest/load/misbehaving_viewer.h"

#include <array>
#include <numeric>

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/grpcpp.h>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/v1/stream.grpc.pb.h"

namespace posecast::loadtest {
namespace {

constexpr const char* kSubscribe = "/posecast.v1.StreamService/Subscribe";
constexpr const char* kDownload = "/posecast.v1.StreamService/Download";
constexpr const char* kSpawn = "/posecast.v1.ControlService/Spawn";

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

// Returns a frame's tick without parsing the frame. The tick is the response's fourth varint, after the frame's tag and
// length and the tick's own tag.
uint64_t TickOf(grpc::ByteBuffer& response) {
  grpc::ProtoBufferReader reader(&response);
  google::protobuf::io::CodedInputStream in(&reader);
  uint64_t varint = 0;
  for (int i = 0; i < 4; ++i) std::ignore = in.ReadVarint64(&varint);
  return varint;
}

}  // namespace

// A blocking gRPC call that sends and receives serialized messages. It is cancelled when it or its viewer is destroyed.
class MisbehavingViewer::RawCall {
 public:
  RawCall(MisbehavingViewer& viewer, const char* path) : viewer_(viewer) {
    internal::Headers::Of(viewer.context_.world, viewer.context_.address, viewer.credentials_)
        .value()
        .AddTo(call_context_);
    stream_.reset(grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
        viewer.channel_.get(), {path, grpc::internal::RpcMethod::BIDI_STREAMING}, &call_context_));
    ++viewer.totals_.calls;
    const std::lock_guard lock(viewer.mutex_);
    viewer.calls_.insert(&call_context_);
    if (viewer.is_stopping_) call_context_.TryCancel();
  }

  ~RawCall() {
    if (!has_ended_) call_context_.TryCancel();
    while (Read()) continue;
    const grpc::StatusCode code = stream_->Finish().error_code();
    if (code != grpc::OK && code != grpc::CANCELLED) ++viewer_.totals_.refusals;
    const std::lock_guard lock(viewer_.mutex_);
    viewer_.calls_.erase(&call_context_);
  }

  // Sends a serialized request. Returns false once the call has ended.
  bool Write(const std::string& message) {
    const grpc::Slice slice(message);
    has_ended_ |= !stream_->Write(grpc::ByteBuffer(&slice, 1));
    return !has_ended_;
  }

  // Waits for the next message, and stores it in `response`. Returns false once the call has ended.
  bool Read() {
    has_ended_ |= !stream_->Read(&response);
    if (!has_ended_) viewer_.totals_.bytes += response.Length();
    return !has_ended_;
  }

  bool ReadAndAcknowledge() { return Read() && Write(AcknowledgeRequest(TickOf(response))); }

  grpc::ByteBuffer response;

 private:
  MisbehavingViewer& viewer_;
  grpc::ClientContext call_context_;
  std::unique_ptr<grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>> stream_;
  bool has_ended_ = false;
};

absl::StatusOr<std::unique_ptr<MisbehavingViewer>> MisbehavingViewer::Start(const WorldContext& context, size_t index,
                                                                            Totals& totals) {
  // One kind of abuse: the call to repeat, on how many threads, and the pause before each call.
  struct Way {
    void (MisbehavingViewer::*call)(int attempt);
    int threads;
    double pause_seconds;
  };
  constexpr auto kWays = std::to_array<Way>({{&MisbehavingViewer::WatchEveryone, 16, 0.1},
                                             {&MisbehavingViewer::SendHugeInterests, 4, 0.5},
                                             {&MisbehavingViewer::NeverStart, 160, 1},
                                             {&MisbehavingViewer::SendHugeRequests, 2, 0.5},
                                             {&MisbehavingViewer::DownloadForEver, 4, 0.1},
                                             {&MisbehavingViewer::ResumeFromLongAgo, 2, 0.1},
                                             {&MisbehavingViewer::NeverRead, 16, 0.1},
                                             {&MisbehavingViewer::FloodWithInterests, 4, 0.1},
                                             {&MisbehavingViewer::FloodWithCalls, 4, 0}});
  auto viewer = std::make_unique<MisbehavingViewer>(context, totals);
  POSECAST_ASSIGN(viewer->credentials_,
                  context.CredentialsOf(fmt::format("{}-misbehaving-{}", context.world, index + 1)));
  POSECAST_TRY(internal::Headers::Of(context.world, context.address, viewer->credentials_).status());
  POSECAST_ASSIGN(viewer->channel_, internal::OpenChannel(context.address, viewer->credentials_));
  POSECAST_TRY(viewer->FetchWorldIds());

  const Way way = kWays[index % kWays.size()];
  for (int thread = 0; thread < way.threads; ++thread) {
    viewer->threads_.emplace_back([own = viewer.get(), way, thread] {
      for (int attempt = thread; own->Pause(way.pause_seconds); ++attempt) (own->*way.call)(attempt);
    });
  }
  return viewer;
}

MisbehavingViewer::~MisbehavingViewer() {
  const std::lock_guard lock(mutex_);
  is_stopping_ = true;
  for (grpc::ClientContext* call : calls_) call->TryCancel();
  stopped_.notify_all();
}

bool MisbehavingViewer::Pause(double seconds) {
  std::unique_lock lock(mutex_);
  return !stopped_.wait_for(lock, std::chrono::duration<double>(seconds), [this] { return is_stopping_; });
}

absl::Status MisbehavingViewer::FetchWorldIds() {
  RawCall call(*this, kSubscribe);
  call.Write(StartRequest(context_.world, {.interest = {.radius = 1e6, .nearest = 1}, .encoding = Encoding::kPlain}));
  v1::SubscribeResponse first;
  if (!call.Read() || !grpc::SerializationTraits<v1::SubscribeResponse>::Deserialize(&call.response, &first).ok())
    return absl::PermissionDeniedError("a misbehaving viewer could not subscribe; is --token-key the server's?");
  world_id_ = first.frame().opening().world_id();
  first_tick_ = first.frame().tick();
  if (!first.frame().rigs().empty()) rig_ = first.frame().rigs(0).id();
  return absl::OkStatus();
}

// Each stream asks for a different encoding and tier, so that the server cannot share the work of encoding them.
void MisbehavingViewer::WatchEveryone(int attempt) {
  RawCall call(*this, kSubscribe);
  call.Write(StartRequest(context_.world, {.interest = {.finest_tier = static_cast<uint32_t>(attempt / 3 % 5)},
                                           .encoding = static_cast<Encoding>(1 + attempt % 3)}));
  while (call.ReadAndAcknowledge()) continue;
}

// Alternates between an interest that is past the server's limit and one that is just within it.
void MisbehavingViewer::SendHugeInterests(int attempt) {
  static const std::array interests = {InterestRequest({.characters = IdsUpTo(1'000'000)}),
                                       InterestRequest({.characters = IdsUpTo(100'000)})};
  RawCall call(*this, kSubscribe);
  call.Write(StartRequest(context_.world, {}));
  call.Write(interests[attempt % 2]);
  while (call.ReadAndAcknowledge()) continue;
}

void MisbehavingViewer::NeverStart(int /*attempt*/) { RawCall(*this, kSubscribe).Read(); }

// Sends a request that holds 8 MiB of empty messages.
void MisbehavingViewer::SendHugeRequests(int attempt) {
  static const std::string request = [] {
    std::string bytes(size_t{8} << 20, '\0');
    for (size_t i = 0; i < bytes.size(); i += 2) bytes[i] = '\x12';
    return bytes;
  }();
  RawCall call(*this, attempt % 2 == 0 ? kSpawn : kDownload);
  call.Write(request);
  call.Read();
}

void MisbehavingViewer::DownloadForEver(int /*attempt*/) {
  v1::DownloadRequest request;
  request.mutable_meshes()->Resize(65'536, rig_);
  RawCall call(*this, kDownload);
  call.Write(request.SerializeAsString());
  while (call.Read()) continue;
}

void MisbehavingViewer::ResumeFromLongAgo(int /*attempt*/) {
  RawCall call(*this, kSubscribe);
  call.Write(
      StartRequest(context_.world, {.resume = Resume{world_id_, first_tick_, IdsUpTo(context_.scenario.characters)}}));
  call.Read();
}

void MisbehavingViewer::NeverRead(int /*attempt*/) {
  RawCall call(*this, kSubscribe);
  call.Write(StartRequest(context_.world, {.encoding = Encoding::kPlain}));
  while (Pause(1) && call.Write(AcknowledgeRequest(first_tick_))) continue;
}

// Alternates between seeing everyone and nobody, so that all characters keep entering and leaving the view.
void MisbehavingViewer::FloodWithInterests(int /*attempt*/) {
  const std::array interests = {InterestRequest({}), InterestRequest({.radius = 0})};
  RawCall call(*this, kSubscribe);
  call.Write(StartRequest(context_.world, {}));
  for (size_t frame = 0; call.ReadAndAcknowledge(); ++frame) {
    for (int i = 0; i < 20; ++i) call.Write(interests[frame % 2]);
  }
}

void MisbehavingViewer::FloodWithCalls(int /*attempt*/) {
  RawCall call(*this, kDownload);
  call.Write("");
  call.Read();
}

}  // namespace posecast::loadtest
