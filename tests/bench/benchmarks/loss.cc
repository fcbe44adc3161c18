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

// One link narrows at the first of these times, and is measured from the second, once the stream has adapted to it.
constexpr double kNarrowsAt = 1.25;
constexpr double kAdaptedAt = kNarrowsAt + 5;

// A client of the UDP port, behind a bad link.
struct LossyClient {
  LossyClient(const Server& server, const test::LossyConditions& link, uint32_t seed, double start)
      : proxy(link, seed), client(ConnectUdp(proxy.address(), "match", {}).value(), start) {
    proxy.SetTarget(server.udp_address());
  }

  test::UdpProxy proxy;
  TimedClient client;
  uint64_t bytes = 0;  // How many were sent after the warm-up.
};

// The clients on one kind of link.
struct LossCase {
  // Adds this case's figures to `figures`.
  void Report(uint64_t grpc_bytes, std::vector<Figure>& figures) const {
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
         {key + "delay_ms", 1000 * timings.oldest_frame, "ms from a tick until its whole frame was decoded, at worst"},
         {key + "behind_ms", 1000 * Quantile(timings.behind, 0.5), "ms that the picture was behind, as the median"},
         {key + "worst_behind_ms", 1000 * Quantile(timings.behind, 1), "ms at worst"},
         {key + "tier", static_cast<double>(timings.tiers) / static_cast<double>(timings.drawn), "is the mean tier"}});
  }

  std::string key;   // The start of its figures' keys.
  std::string link;  // Describes the link.
  std::deque<LossyClient> clients;
};

// All the clients of the UDP port.
struct LossCases {
  explicit LossCases(const Server& served) : server(served) {
    for (const int percent : {1, 2, 5, 20}) {
      const double loss = percent / 100.0;
      const std::string random = fmt::format("at {}% of random loss", percent);
      if (percent == 5) Add("loss.", random, {kLossRoundTrip, loss}, kClientsAtTarget);
      if (percent != 5) Add(fmt::format("loss.random_{}.", percent), random, {kLossRoundTrip, loss});
      Add(fmt::format("loss.bursts_{}.", percent), fmt::format("at {}% in bursts", percent),
          {kLossRoundTrip, loss, kMeanBurst});
    }
  }

  // Adds a case, and returns its first client's relay.
  test::UdpProxy& Add(const std::string& key, const std::string& link, const test::LossyConditions& conditions,
                      uint32_t count = 1, double start = kLossWarmUp) {
    LossCase& added = cases.emplace_back(LossCase{key, link});
    for (uint32_t i = 0; i < count; ++i)
      clients.push_back(&added.clients.emplace_back(server, conditions, clients.size(), start).client);
    return added.clients.front().proxy;
  }

  const Server& server;
  std::deque<LossCase> cases;
  std::vector<TimedClient*> clients;
  test::UdpProxy& clean = Add("loss.clean.", "on a clean link", {kLossRoundTrip});
  test::UdpProxy& narrow = Add("loss.half_link.", "on a link of half the bandwidth", {kLossRoundTrip}, 1, kAdaptedAt);
  test::UdpProxy& halved = Add("loss.halving.", "on one that suddenly drops to half", {kLossRoundTrip});
};

absl::Status RunUpToFirstTick(TwinnedWorld& world) {
  POSECAST_TRY(world.Start());
  while (world.tick() < kFirstTick) POSECAST_TRY(world.Step());
  return absl::OkStatus();
}

}  // namespace

Figures Loss(const Options& options) {
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  POSECAST_ASSIGN(const auto server, Server::Start(assets.catalog, {.listen = Address(), .udp = Address()}));
  TwinnedWorld world(assets, server->address());
  POSECAST_TRY(RunUpToFirstTick(world));
  LossCases udp(*server);
  const test::Proxy tcp(server->address(), {.round_trip = kLossRoundTrip});
  POSECAST_ASSIGN(std::unique_ptr<Link> grpc_link, ConnectGrpc(tcp.address(), "match", {}));
  TimedClient grpc(std::move(grpc_link), kLossWarmUp);
  udp.clients.push_back(&grpc);

  constexpr double kJoinedAt = 0.25;
  uint64_t joining_bytes = 0;
  uint64_t grpc_bytes = 0;
  const auto on_tick = [&](double time) {
    const auto is_at = [&](double moment) { return time >= moment && time < moment + 1 / kTickRate; };
    const auto halve = [&](test::UdpProxy& proxy) {
      const double rate = static_cast<double>(udp.clean.bytes() - joining_bytes) / (time - kJoinedAt);
      proxy.SetConditions({.round_trip = kLossRoundTrip, .bytes_per_second = rate / 2});
    };
    if (is_at(kJoinedAt)) joining_bytes = udp.clean.bytes();
    if (is_at(kNarrowsAt)) halve(udp.narrow);
    if (is_at(kLossEnd / 2)) halve(udp.halved);
    // Each count is of the bytes at the end, less those after the warm-up.
    if (!is_at(kLossWarmUp) && time < kLossEnd) return;
    grpc_bytes = tcp.bytes() - grpc_bytes;
    for (LossCase& each : udp.cases) {
      for (LossyClient& client : each.clients) client.bytes = client.proxy.bytes() - client.bytes;
    }
  };
  POSECAST_TRY(PlayTogether(world, udp.clients, kLossEnd, on_tick));

  std::vector<Figure> figures;
  for (const LossCase& each : udp.cases) each.Report(grpc_bytes, figures);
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
  TimedClient grpc(std::move(grpc_link), kLossWarmUp);
  TimedClient udp(std::move(udp_link), kLossWarmUp);
  POSECAST_TRY(PlayTogether(world, std::array{&grpc, &udp}, kLossWarmUp + options.seconds, [](double) {}));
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
