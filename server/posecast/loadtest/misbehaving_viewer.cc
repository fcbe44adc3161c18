#include "posecast/loadtest/misbehaving_viewer.h"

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

std::vector<CharacterId> IdsUpTo(size_t last) {
  std::vector<CharacterId> ids(last);
  std::iota(ids.begin(), ids.end(), 1);
  return ids;
}

std::string StartOf(const std::string& world, const Subscription& subscription) {
  v1::SubscribeRequest request;
  request.mutable_start()->set_world(world);
  wire::Write(subscription, *request.mutable_start());
  return request.SerializeAsString();
}

std::string MessageOf(const Interest& interest) {
  v1::SubscribeRequest request;
  wire::Write(interest, *request.mutable_interest());
  return request.SerializeAsString();
}

std::string AcknowledgementOf(uint64_t tick) {
  v1::SubscribeRequest request;
  request.set_acknowledge(tick);
  return request.SerializeAsString();
}

// A response begins with its frame's tag and length, and a frame with its tick.
uint64_t TickOf(grpc::ByteBuffer& response) {
  grpc::ProtoBufferReader reader(&response);
  google::protobuf::io::CodedInputStream in(&reader);
  uint64_t number = 0;
  for (int i = 0; i < 4; ++i) std::ignore = in.ReadVarint64(&number);
  return number;
}

}  // namespace

// One call, whose messages are bytes. It is cancelled when it goes, or when its viewer stops.
class MisbehavingViewer::RawCall {
 public:
  RawCall(MisbehavingViewer& viewer, const char* path) : viewer_(viewer) {
    internal::Headers::Of(viewer.site_.world, viewer.site_.address, viewer.credentials_).value().AddTo(context_);
    stream_.reset(grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
        viewer.channel_.get(), {path, grpc::internal::RpcMethod::BIDI_STREAMING}, &context_));
    ++viewer.totals_.calls;
    const std::lock_guard lock(viewer.mutex_);
    viewer.calls_.insert(&context_);
    if (viewer.is_stopping_) context_.TryCancel();
  }

  ~RawCall() {
    if (!has_ended_) context_.TryCancel();
    while (Read()) continue;
    const grpc::StatusCode code = stream_->Finish().error_code();
    if (code != grpc::OK && code != grpc::CANCELLED) ++viewer_.totals_.refusals;
    const std::lock_guard lock(viewer_.mutex_);
    viewer_.calls_.erase(&context_);
  }

  bool Write(const std::string& message) {
    const grpc::Slice slice(message);
    has_ended_ |= !stream_->Write(grpc::ByteBuffer(&slice, 1));
    return !has_ended_;
  }

  bool Read() {
    has_ended_ |= !stream_->Read(&response);
    if (!has_ended_) viewer_.totals_.bytes += response.Length();
    return !has_ended_;
  }

  bool ReadAndAcknowledge() { return Read() && Write(AcknowledgementOf(TickOf(response))); }

  grpc::ByteBuffer response;

 private:
  MisbehavingViewer& viewer_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>> stream_;
  bool has_ended_ = false;
};

absl::StatusOr<std::unique_ptr<MisbehavingViewer>> MisbehavingViewer::Start(const Site& site, size_t number,
                                                                            Totals& totals) {
  struct Way {
    void (MisbehavingViewer::*call)(int turn);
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
  auto viewer = std::make_unique<MisbehavingViewer>(site, totals);
  POSECAST_ASSIGN(viewer->credentials_, site.CredentialsOf(fmt::format("{}-misbehaving-{}", site.world, number + 1)));
  POSECAST_TRY(internal::Headers::Of(site.world, site.address, viewer->credentials_).status());
  POSECAST_ASSIGN(viewer->channel_, internal::OpenChannel(site.address, viewer->credentials_));
  POSECAST_TRY(viewer->LearnOfWorld());

  const Way way = kWays[number % kWays.size()];
  for (int thread = 0; thread < way.threads; ++thread) {
    viewer->threads_.emplace_back([own = viewer.get(), way, thread] {
      for (int turn = thread; own->Pause(way.pause_seconds); ++turn) (own->*way.call)(turn);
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

absl::Status MisbehavingViewer::LearnOfWorld() {
  RawCall call(*this, kSubscribe);
  call.Write(StartOf(site_.world, {.interest = {.radius = 1e6, .nearest = 1}, .encoding = Encoding::kPlain}));
  v1::SubscribeResponse first;
  if (!call.Read() || !grpc::SerializationTraits<v1::SubscribeResponse>::Deserialize(&call.response, &first).ok())
    return absl::PermissionDeniedError("a misbehaving viewer could not subscribe; is --token-key the server's?");
  world_id_ = first.frame().opening().world_id();
  first_tick_ = first.frame().tick();
  if (!first.frame().rigs().empty()) rig_ = first.frame().rigs(0).id();
  return absl::OkStatus();
}

// Each stream has an encoding and a tier that no other shares the work of.
void MisbehavingViewer::WatchEveryone(int turn) {
  RawCall call(*this, kSubscribe);
  call.Write(StartOf(site_.world, {.interest = {.finest_tier = static_cast<uint32_t>(turn / 3 % 5)},
                                   .encoding = static_cast<Encoding>(1 + turn % 3)}));
  while (call.ReadAndAcknowledge()) continue;
}

// One interest is past the limit, and the other just within it.
void MisbehavingViewer::SendHugeInterests(int turn) {
  static const std::array interests = {MessageOf({.characters = IdsUpTo(1'000'000)}),
                                       MessageOf({.characters = IdsUpTo(100'000)})};
  RawCall call(*this, kSubscribe);
  call.Write(StartOf(site_.world, {}));
  call.Write(interests[turn % 2]);
  while (call.ReadAndAcknowledge()) continue;
}

void MisbehavingViewer::NeverStart(int /*turn*/) { RawCall(*this, kSubscribe).Read(); }

// Its requests have 8 MiB of empty messages.
void MisbehavingViewer::SendHugeRequests(int turn) {
  static const std::string request = [] {
    std::string bytes(size_t{8} << 20, '\0');
    for (size_t i = 0; i < bytes.size(); i += 2) bytes[i] = '\x12';
    return bytes;
  }();
  RawCall call(*this, turn % 2 == 0 ? kSpawn : kDownload);
  call.Write(request);
  call.Read();
}

void MisbehavingViewer::DownloadForEver(int /*turn*/) {
  v1::DownloadRequest request;
  request.mutable_meshes()->Resize(65'536, rig_);
  RawCall call(*this, kDownload);
  call.Write(request.SerializeAsString());
  while (call.Read()) continue;
}

void MisbehavingViewer::ResumeFromLongAgo(int /*turn*/) {
  RawCall call(*this, kSubscribe);
  call.Write(StartOf(site_.world, {.resume = Resume{world_id_, first_tick_, IdsUpTo(site_.scenario.characters)}}));
  call.Read();
}

void MisbehavingViewer::NeverRead(int /*turn*/) {
  RawCall call(*this, kSubscribe);
  call.Write(StartOf(site_.world, {.encoding = Encoding::kPlain}));
  while (Pause(1) && call.Write(AcknowledgementOf(first_tick_))) continue;
}

// Everyone enters its view and leaves it again, as fast as it can ask for that.
void MisbehavingViewer::FloodWithInterests(int /*turn*/) {
  const std::array interests = {MessageOf({}), MessageOf({.radius = 0})};
  RawCall call(*this, kSubscribe);
  call.Write(StartOf(site_.world, {}));
  for (size_t frame = 0; call.ReadAndAcknowledge(); ++frame) {
    for (int i = 0; i < 20; ++i) call.Write(interests[frame % 2]);
  }
}

void MisbehavingViewer::FloodWithCalls(int /*turn*/) {
  RawCall call(*this, kDownload);
  call.Write("");
  call.Read();
}

}  // namespace posecast::loadtest
