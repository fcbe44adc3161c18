// The timed half of the `wire` benchmark: how long the crowd's frames take to encode, send and decode.

#include <ctime>
#include <deque>

#include <grpcpp/grpcpp.h>

#include "bench/peers/comparison.h"
#include "bench/workloads.h"
#include "harness/streamed_world.h"
#include "posecast/base/status_macros.h"
#include "posecast/service/server.h"
#include "posecast/v1/stream.grpc.pb.h"

namespace posecast::bench {
namespace {

constexpr int kFrameRounds = 31;
constexpr int kInView = 100;

// Returns the reading of a CPU-time clock, in nanoseconds.
double ProcessorTime(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return 1e9 * static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec);
}

// A subscriber that acknowledges its frames, and does not decode them.
class Reader {
 public:
  Reader(v1::StreamService::Stub& stub, CharacterId first) : call_(stub.Subscribe(&context_)) {
    v1::SubscribeRequest request;
    request.mutable_start()->set_world("crowd");
    request.mutable_start()->set_encoding(v1::ENCODING_POSES);
    for (CharacterId id = first; id < first + kInView; ++id)
      request.mutable_start()->mutable_interest()->mutable_characters()->add_ids(id);
    call_->Write(request);
  }

  absl::Status Read() {
    v1::SubscribeResponse response;
    if (!call_->Read(&response)) return absl::InternalError("a stream ended: " + call_->Finish().error_message());
    v1::SubscribeRequest request;
    request.set_acknowledge(response.frame().tick());
    call_->Write(request);
    return absl::OkStatus();
  }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::SubscribeRequest, v1::SubscribeResponse>> call_;
};

// Returns the nanoseconds of CPU time a character that gRPC takes at both ends. That is all the process's time for a
// tick, minus the time of running the tick and encoding its frames.
absl::StatusOr<double> TimeSending(const Options& options) {
  POSECAST_ASSIGN(World world, MakeCrowd(options.rig, options.characters));
  POSECAST_ASSIGN(const std::unique_ptr<Server> server, Server::Start(world.catalog(), 0));
  POSECAST_ASSIGN(SharedWorld shared, server->Share("crowd", world));
  const auto stub =
      v1::StreamService::NewStub(grpc::CreateChannel(server->address(), grpc::InsecureChannelCredentials()));
  std::deque<Reader> readers;
  for (int first = 1; first + kInView <= options.characters + 1; first += kInView) readers.emplace_back(*stub, first);
  while (shared.subscribers() < readers.size()) shared.Poll();

  std::vector<double> times;
  for (int round = 0; round < kFrameRounds; ++round) {
    const double start = ProcessorTime(CLOCK_PROCESS_CPUTIME_ID) - ProcessorTime(CLOCK_THREAD_CPUTIME_ID);
    if (round > 0) world.Step();
    if (round > 0) shared.Publish();
    const double made = ProcessorTime(CLOCK_THREAD_CPUTIME_ID);
    for (Reader& reader : readers) POSECAST_TRY(reader.Read());
    times.push_back(ProcessorTime(CLOCK_PROCESS_CPUTIME_ID) - start - made);
  }
  return Median(times) / static_cast<double>(readers.size() * kInView);
}

}  // namespace

Figures TimeFrames(const Options& options) {
  POSECAST_ASSIGN(World world, MakeCrowd(options.rig, options.characters));
  test::StreamedWorld venue(std::move(world));
  test::TestSubscriber& watcher = venue.Join();
  Frame held;  // A client also keeps the previous frame, to interpolate from.
  const auto pose = [&] {
    venue.world.Pose(venue.world.characters(), [](std::span<const uint32_t> /*which*/, PoseBatch& /*poses*/) {});
  };
  const auto decode = [&] { held = watcher.TakeLast(); };
  POSECAST_ASSIGN(
      const TimesWithPeer timed,
      TimeBesidePeer(options, {[&] { venue.world.Step(); }, [&] { venue.Publish(); }, pose, decode}, kFrameRounds));
  const double encode_ns = (timed.times[1] - timed.times[2]) / options.characters;
  const double decode_ns = timed.times[3] / options.characters;
  POSECAST_ASSIGN(const double send_ns, TimeSending(options));
  return std::vector<Figure>{
      {"wire.encode_ns", encode_ns, "ns a character, from a local pose to a subscriber's frame at 1 mm"},
      timed.Speedup("wire.encode_speedup", encode_ns),
      {"wire.decode_ns", decode_ns, "ns a character, from that frame to a local pose"},
      timed.Speedup("wire.decode_speedup", decode_ns),
      {"wire.send_ns", send_ns, "ns a character in gRPC, at both ends, in frames of 100"}};
}

}  // namespace posecast::bench
