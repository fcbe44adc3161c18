// The `network` benchmark: real clients of a real server, on a bad link, reading too slowly, or frozen for a while.

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <future>

#include <fmt/core.h>
#include <grpcpp/grpcpp.h>

#include "bench/bench.h"
#include "bench/twinned_world.h"
#include "harness/proxy.h"
#include "posecast/base/status_macros.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/service/server.h"
#include "posecast/v1/stream.grpc.pb.h"

namespace posecast::bench {
namespace {

// When one client freezes, when it thaws, and when the run ends, in seconds from kFirstTick.
constexpr double kFreeze = 6;
constexpr double kThaw = 16;
constexpr double kEnd = 21;
constexpr test::NetworkConditions kBadLink{.round_trip = 0.15, .jitter = 0.04, .stall = 0.3, .stall_every = 5};

// What one client showed over the run.
struct ClientTrace {
  // One frame that the client would have rendered.
  struct Picture {
    double time;      // When it was rendered, by the stopwatch.
    double shown;     // The server's time that it showed.
    bool is_starved;  // Whether playback had run out of the server's frames.
  };

  // Returns the mean of `of` over the pictures between two times.
  double Mean(double from, double to, double (*of)(const Picture&)) const {
    double sum = 0;
    int count = 0;
    for (const Picture& picture : pictures) {
      if (picture.time < from || picture.time >= to) continue;
      sum += of(picture);
      ++count;
    }
    return sum / std::max(count, 1);
  }
  // Return the mean seconds behind the server, and the share of pictures that were starved, between two times.
  double Behind(double from, double to) const {
    return Mean(from, to, [](const Picture& each) { return each.time - each.shown; });
  }
  double Starved(double from, double to) const {
    return Mean(from, to, [](const Picture& each) { return each.is_starved ? 1.0 : 0.0; });
  }

  // Returns the start of the first two seconds after `time` in which playback is smooth. That means that every picture
  // is between two frames, is less than 250 ms behind, and has moved on at about the speed of the clock.
  double SmoothFrom(double time) const {
    for (size_t i = 1; i < pictures.size() && pictures[i].time < time + 2; ++i) {
      const Picture& now = pictures[i];
      const double speed = (now.shown - pictures[i - 1].shown) / (now.time - pictures[i - 1].time);
      if (now.is_starved || now.time - now.shown > 0.25 || std::abs(speed - 1) > 0.3) time = std::max(time, now.time);
    }
    return time;
  }

  std::vector<Picture> pictures;
  EventDigest events;
};

// Advances the stream as a renderer would, until a second after the end. If `freezes` is given, that proxy and this
// client both freeze from kFreeze to kThaw.
ClientTrace RunClient(Stream& stream, const Stopwatch& watch, test::Proxy* freezes) {
  ClientTrace seen;
  seen.pictures.reserve(static_cast<size_t>((kEnd + 2) / kPictureSeconds));
  for (double last = 0; last < kEnd + 1;) {
    watch.SleepUntil(last + kPictureSeconds);
    if (freezes != nullptr && last >= kFreeze) {
      freezes->Freeze(true);
      watch.SleepUntil(kThaw);
      std::exchange(freezes, nullptr)->Freeze(false);
    }
    const double now = watch.now();
    const Scene& scene = stream.Advance(now - std::exchange(last, now));
    seen.pictures.push_back(
        {now, Stopwatch::TimeOf(scene.moment().tick()), stream.statistics().playback.buffered_seconds < 0});
    for (const Event& event : scene.events()) seen.events.Add(event);
  }
  return seen;
}

// Reads the stream without the SDK, and takes two ticks over each frame. Returns the greatest age, in seconds, that a
// frame had reached by then.
double ReadAtHalfSpeed(const std::string& address, const Stopwatch& watch) {
  grpc::ClientContext context;
  const auto stub = v1::StreamService::NewStub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
  const auto call = stub->Subscribe(&context);
  v1::SubscribeRequest request;
  request.mutable_start()->set_world("match");
  request.mutable_start()->set_encoding(v1::ENCODING_POSES);
  double worst = 0;
  for (v1::SubscribeResponse response; watch.now() < kEnd - 1;) {
    if (!call->Write(request) || !call->Read(&response)) return std::numeric_limits<double>::infinity();
    watch.SleepUntil(watch.now() + 2 / kTickRate);
    worst = std::max(worst, watch.now() - Stopwatch::TimeOf(static_cast<double>(response.frame().tick())));
    request.Clear();
    request.set_acknowledge(response.frame().tick());
  }
  context.TryCancel();
  return worst;
}

// Steps the world on time until the end. Returns by how many bytes the process's heap grew from the first half of the
// freeze to the second.
absl::StatusOr<double> PlayOnTime(TwinnedWorld& world, const Stopwatch& watch) {
  // The smallest heap in each half is compared, since frames that are on their way come and go.
  std::array<double, 2> heaps = {1e30, 1e30};
  for (double time = 0; time < kEnd;) {
    time = Stopwatch::TimeOf(static_cast<double>(world.tick() + 1));
    watch.SleepUntil(time);
    double& heap = heaps[time < (kFreeze + kThaw) / 2 ? 0 : 1];
    if (time > kFreeze && time < kThaw) heap = std::min(heap, static_cast<double>(mallinfo2().uordblks));
    POSECAST_TRY(world.Step());
  }
  return heaps[1] - heaps[0];
}

// Fails if the client's time ever ran backwards, or its events are not the server's.
absl::Status CheckTrace(const ClientTrace& seen, const EventDigest& events) {
  if (!std::ranges::is_sorted(seen.pictures, {}, &ClientTrace::Picture::shown))
    return absl::InternalError("a client's time ran backwards");
  if (seen.events == events) return absl::OkStatus();
  return absl::InternalError(
      fmt::format("a client's {} events are not the server's {}", seen.events.count, events.count));
}

}  // namespace

Figures Network(const Options& options) {
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  POSECAST_ASSIGN(const std::unique_ptr<Server> server, Server::Start(assets.catalog, 0));
  TwinnedWorld world(assets, server->address());
  POSECAST_TRY(world.Start());
  {
    POSECAST_ASSIGN(const Stream watcher, Subscribe(server->address(), {"match"}));
    while (world.tick() < kFirstTick) POSECAST_TRY(world.Step());
  }

  std::array<test::Proxy, 4> proxies = {test::Proxy(server->address()), test::Proxy(server->address()),
                                        test::Proxy(server->address()), test::Proxy(server->address(), kBadLink)};
  enum Client : uint8_t { kHealthy, kRecipes, kFrozen, kFarAway };
  std::vector<Stream> streams;
  std::array<uint64_t, 4> joining_bytes{};
  for (const Client client : {kHealthy, kRecipes, kFrozen, kFarAway}) {
    POSECAST_ASSIGN(Stream stream, Subscribe(proxies[client].address(),
                                             {.world = "match",
                                              .encoding = client == kRecipes ? Encoding::kRecipes : Encoding::kPoses}));
    streams.push_back(std::move(stream));
    joining_bytes[client] = proxies[client].bytes();
  }

  const Stopwatch watch;
  std::array<std::future<ClientTrace>, 4> players;
  for (size_t i = 0; i < players.size(); ++i)
    players[i] =
        std::async(std::launch::async, RunClient, std::ref(streams[i]), watch, i == kFrozen ? &proxies[i] : nullptr);
  std::future<double> slow = std::async(std::launch::async, ReadAtHalfSpeed, server->address(), watch);
  const absl::StatusOr<double> growth = PlayOnTime(world, watch);
  if (!growth.ok()) ControlClient(server->address()).DeleteWorld("match").IgnoreError();
  POSECAST_TRY(growth.status());

  std::array<ClientTrace, 4> seen;
  for (size_t i = 0; i < players.size(); ++i) POSECAST_TRY(CheckTrace(seen[i] = players[i].get(), world.events()));
  const auto bytes_each = [&](Client client) {
    return static_cast<double>(proxies[client].bytes() - joining_bytes[client]) /
           static_cast<double>((world.tick() - kFirstTick) * kHeroes);
  };
  return std::vector<Figure>{
      {"network.events", static_cast<double>(world.events().count),
       "events, the same on every client; and no time ran backwards"},
      {"network.pose_bytes", bytes_each(kHealthy), "bytes a hero a frame at 1 mm: all that TCP carries, both ways"},
      {"network.recipe_bytes", bytes_each(kRecipes), "as recipes"},
      {"network.bad_link_behind_ms", 1000 * seen[kFarAway].Behind(2, kEnd),
       "ms behind the server on a bad link, on average"},
      {"network.bad_link_starved", 100 * seen[kFarAway].Starved(2, kEnd), "% of its pictures ran out of frames"},
      {"network.half_speed_ms", 1000 * slow.get(), "ms behind at worst, for a reader at half speed"},
      {"network.thaw_ms", 1000 * (seen[kFrozen].SmoothFrom(kThaw) - kThaw),
       "ms until one frozen for 10 s is smooth again"},
      {"network.frozen_growth_kb", *growth / 1000,
       "KB more heap in its second half than its first, server and clients together"},
      {"network.others_frozen_ms", 1000 * seen[kHealthy].Behind(kFreeze, kThaw),
       "ms that a healthy client is behind during the freeze"},
      {"network.others_ms", 1000 * seen[kHealthy].Behind(kThaw + 1, kEnd), "and after it"}};
}

}  // namespace posecast::bench
