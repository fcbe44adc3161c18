// The `loss` and `transports` benchmarks: how smoothly 100 heroes reach a client over links that lose packets.

#include <deque>

#include "bench/bench.h"
#include "bench/timed_client.h"
#include "harness/proxy.h"
#include "harness/udp_proxy.h"
#include "posecast/service/server.h"
#include "posecast/udp/udp.h"

namespace posecast::bench {
namespace {

constexpr double kLossRoundTrip = 0.1;
constexpr double kMeanBurst = 4;  // In datagrams, which is most of a frame.
// Measuring starts after the first of these times, and ends at the second, in seconds.
constexpr double kLossWarmUp = 3;
constexpr double kLossEnd = 22;
// Stalls are rare at the target's 5% of random loss, so that link has this many clients.
constexpr uint32_t kClientsAtTarget = 6;

// A client of the UDP port, behind a bad link.
struct LossyClient {
  LossyClient(const Server& server, const test::LossyConditions& link, uint32_t seed)
      : proxy(link, seed), client(ConnectUdp(proxy.address(), "match", {}).value()) {
    proxy.SetTarget(server.udp_address());
  }

  test::UdpProxy proxy;
  TimedClient client;
  uint64_t bytes = 0;  // How many were sent while it measured.
};

absl::Status RunUpToFirstTick(TwinnedWorld& world) {
  POSECAST_TRY(world.Start());
  while (world.tick() < kFirstTick) POSECAST_TRY(world.Step());
  return absl::OkStatus();
}

// Returns how many bytes a second the stream takes over UDP on a clean link, from what it has taken so far.
double RateOf(const LossyClient& clean, uint64_t joining_bytes, double seconds) {
  return static_cast<double>(clean.proxy.bytes() - joining_bytes) / seconds;
}

void AddLinkFigures(const std::string& key, const std::string& link, const std::deque<LossyClient>& clients,
                    uint64_t grpc_bytes, std::vector<Figure>& figures) {
  UpdateTimings timings;
  double bytes = 0;
  for (const LossyClient& each : clients) {
    timings.Add(each.client.timings());
    bytes += static_cast<double>(each.bytes) / static_cast<double>(clients.size());
  }
  figures.insert(
      figures.end(),
      {{key + "stall_percent", timings.StallPercent(), "% of updates came over 100 ms after the last, " + link},
       {key + "bytes_ratio", bytes / static_cast<double>(grpc_bytes), "times the bytes of gRPC on a clean link"},
       {key + "frozen_percent", timings.FrozenPercent(), "% of characters stood still in a picture"},
       {key + "behind_ms", 1000 * Quantile(timings.behind, 0.5), "ms behind the server, as the median"},
       {key + "worst_behind_ms", 1000 * Quantile(timings.behind, 1), "ms at worst"},
       {key + "tier", static_cast<double>(timings.tiers) / static_cast<double>(timings.drawn), "is the mean tier"}});
}

}  // namespace

Figures Loss(const Options& options) {
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  POSECAST_ASSIGN(const auto server, Server::Start(assets.catalog, {.listen = Address(), .udp = Address()}));
  TwinnedWorld world(assets, server->address());
  POSECAST_TRY(RunUpToFirstTick(world));

  struct Case {
    std::string key;
    std::string link;
    std::deque<LossyClient> clients;
  };
  std::deque<Case> cases;
  std::vector<TimedClient*> all;
  const auto add = [&](std::string key, std::string link, double loss, double burst, uint32_t count) {
    Case& added = cases.emplace_back(std::move(key), std::move(link));
    for (uint32_t i = 0; i < count; ++i) {
      const auto seed = static_cast<uint32_t>(all.size());
      all.push_back(
          &added.clients.emplace_back(*server, test::LossyConditions{kLossRoundTrip, loss, burst}, seed).client);
    }
    return &added.clients.front();
  };
  const LossyClient* clean = add("loss.clean.", "on a clean link", 0, 1, 1);
  for (const int percent : {1, 2, 5, 20}) {
    add(percent == 5 ? "loss." : fmt::format("loss.random_{}.", percent), fmt::format("at {}% of random loss", percent),
        percent / 100.0, 1, percent == 5 ? kClientsAtTarget : 1);
    add(fmt::format("loss.bursts_{}.", percent), fmt::format("at {}% in bursts", percent), percent / 100.0, kMeanBurst,
        1);
  }
  LossyClient* narrow = add("loss.half_link.", "on a link of half the bandwidth", 0, 1, 1);
  LossyClient* halved = add("loss.halved.", "on one that halves meanwhile", 0, 1, 1);
  const test::Proxy tcp(server->address(), {.round_trip = kLossRoundTrip});
  POSECAST_ASSIGN(std::unique_ptr<Link> grpc_link, ConnectGrpc(tcp.address(), "match", {}));
  TimedClient grpc(std::move(grpc_link));
  all.push_back(&grpc);

  uint64_t joining_bytes = 0;
  uint64_t grpc_bytes = 0;
  const auto on_tick = [&](double time) {
    const auto is_at = [&](double moment) { return time >= moment && time < moment + 1 / kTickRate; };
    const auto halve = [&](LossyClient& client) {
      client.proxy.SetConditions(
          {.round_trip = kLossRoundTrip, .bytes_per_second = RateOf(*clean, joining_bytes, time - 0.25) / 2});
    };
    if (is_at(0.25)) joining_bytes = clean->proxy.bytes();
    if (is_at(1.25)) halve(*narrow);
    if (is_at(kLossEnd / 2)) halve(*halved);
    // Each count is of the bytes at the end, less those at the start.
    if (!is_at(kLossWarmUp) && time < kLossEnd) return;
    grpc_bytes = tcp.bytes() - grpc_bytes;
    for (Case& each : cases) {
      for (LossyClient& client : each.clients) client.bytes = client.proxy.bytes() - client.bytes;
    }
  };
  POSECAST_TRY(PlayTogether(world, all, kLossWarmUp, kLossEnd, on_tick));

  std::vector<Figure> figures;
  for (const Case& each : cases) AddLinkFigures(each.key, each.link, each.clients, grpc_bytes, figures);
  return figures;
}

Figures Transports(const Options& options) {
  if (options.server.empty() || options.bad_link.empty())
    return absl::InvalidArgumentError("give --server and --bad-link, or run `./dev release-check loss`");
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  TwinnedWorld world(assets, options.server);
  POSECAST_TRY(RunUpToFirstTick(world));
  const std::string host = options.bad_link.substr(0, options.bad_link.rfind(':'));
  POSECAST_ASSIGN(std::unique_ptr<Link> grpc_link, ConnectGrpc(options.bad_link, "match", {}));
  POSECAST_ASSIGN(std::unique_ptr<Link> udp_link, ConnectUdp(fmt::format("{}:{}", host, kDefaultUdpPort), "match", {}));
  TimedClient grpc(std::move(grpc_link));
  TimedClient udp(std::move(udp_link));
  POSECAST_TRY(PlayTogether(world, std::array{&grpc, &udp}, kLossWarmUp, kLossWarmUp + options.seconds, [](double) {}));
  POSECAST_TRY(ControlClient(options.server).DeleteWorld("match"));

  std::vector<Figure> figures;
  for (const auto& [key, client] : {std::pair("transports.grpc.", &grpc), std::pair("transports.udp.", &udp)}) {
    const UpdateTimings& timings = client->timings();
    const std::string prefix = key;
    figures.insert(
        figures.end(),
        {{prefix + "stall_percent", timings.StallPercent(), "% of updates came over 100 ms after the last"},
         {prefix + "gap_p99_ms", 1000 * Quantile(timings.gaps, 0.99), "ms between updates, at p99"},
         {prefix + "frozen_percent", timings.FrozenPercent(), "% of characters stood still in a picture"},
         {prefix + "behind_ms", 1000 * Quantile(timings.behind, 0.5), "ms behind the server, as the median"}});
  }
  return figures;
}

}  // namespace posecast::bench
