// The fuzz targets for the datagrams that a player and a relay receive. An input is a list of test::Parts, each of
// which is one datagram. Its kind is the number of milliseconds that pass before it.
#include "formats/parts.h"
#include "fuzz/target.h"
#include "harness/worlds.h"
#include "posecast/datagram/format.h"
#include "posecast/player/player.h"
#include "posecast/stream/relay.h"
#include "support/graphs/streams.h"

namespace posecast::fuzz {
namespace {

constexpr uint8_t kMillisecondsPerStep = 33;

// A world with a relay of datagrams, on a clock of its own.
struct RelayedWorld {
  RelayedWorld() {
    for (int i = 0; i < 12; ++i) world.Spawn({"main"}).value();
    Step();
  }

  void Step() {
    world.Step();
    broadcast.Publish();
  }

  double now = 0;
  ClipStore clips;
  World world = test::NewWorld(test::StreamTestCatalog(), 30);
  Broadcast broadcast{world, clips, [this] { return now; }};
  Relay relay{broadcast, "ann", Delivery::kDatagrams};
};

// The datagrams of one stream that arrived at each end.
struct Exchange {
  std::vector<test::Part> to_relay;
  std::vector<test::Part> to_player;
};

// Plays a short stream that loses some datagrams, so that it has parity, gaps and repeats.
Exchange RecordExchange(Encoding encoding) {
  RelayedWorld server;
  Player player({.encoding = encoding, .delivery = Delivery::kDatagrams});
  Exchange exchange;
  int sent = 0;
  for (int step = 0; step < 36; ++step) {
    player.SetTime(server.now += kMillisecondsPerStep / 1000.0);
    player.Poll();
    if (step == 12) player.SetInterest({.characters = std::vector<CharacterId>{1, 2, 3, 4, 5, 6}});
    while (const std::optional<std::string> datagram = player.TakeMessage()) {
      server.relay.Receive(*datagram);
      exchange.to_relay.push_back({0, *datagram});
    }
    server.Step();
    exchange.to_relay.push_back({kMillisecondsPerStep, ""});
    for (uint8_t wait = kMillisecondsPerStep; const auto datagram = server.relay.TakeMessage(); wait = 0) {
      if (++sent % 4 == 0) continue;
      player.Receive(*datagram);
      exchange.to_player.push_back({wait, *datagram});
    }
    player.Advance(kMillisecondsPerStep / 1000.0);
  }
  return exchange;
}

std::vector<std::string> DatagramSeeds(std::vector<test::Part> Exchange::* direction) {
  std::vector<std::string> seeds;
  for (const Encoding encoding : {Encoding::kPoses, Encoding::kRecipes, Encoding::kPlain})
    seeds.push_back(test::JoinParts(RecordExchange(encoding).*direction));
  return seeds;
}

bool RunPlayerDatagrams(std::string_view input) {
  Player player({.reconnect_seconds = 0, .delivery = Delivery::kDatagrams});
  player.Poll();
  const std::string first = player.TakeMessage().value_or("");
  double now = 0;
  for (auto& [milliseconds, bytes] : test::SplitParts(input)) {
    // A player takes only the datagrams that have its connection's random number.
    if (bytes.size() >= 5) bytes.replace(1, 4, first, 1, 4);
    player.SetTime(now += milliseconds / 1000.0);
    player.Poll();
    player.Receive(bytes);
    for (const Character& character : player.Advance(milliseconds / 1000.0).characters()) character.skinning_matrices();
    while (const std::optional<std::string> datagram = player.TakeMessage()) {
      if (!wire::ReadDatagram(*datagram) || datagram->size() > kLargestDatagram)
        throw std::logic_error("the player has sent a bad datagram");
    }
  }
  return player.status().ok() && player.statistics().frames > 10;
}

bool RunRelayDatagrams(std::string_view input) {
  RelayedWorld server;
  for (const auto& [milliseconds, bytes] : test::SplitParts(input)) {
    server.now += milliseconds / 1000.0;
    server.relay.Receive(bytes);
    if (milliseconds > 0) server.Step();
    while (const std::optional<std::string> datagram = server.relay.TakeMessage()) {
      if (!wire::ReadDatagram(*datagram) || datagram->size() > kLargestDatagram)
        throw std::logic_error("the relay has sent a bad datagram");
    }
  }
  const std::vector<SubscriberStatus> streams = server.broadcast.Describe();
  return !streams.empty() && streams.front().characters == 6;
}

// Drops, repeats, moves or changes a datagram, or takes one from `other`.
void MutateDatagrams(std::string& input, const std::string& other, RandomSource& random) {
  std::vector<test::Part> parts = test::SplitParts(input);
  const std::vector<test::Part> others = test::SplitParts(other);
  if (parts.empty() || others.empty()) return random.scramble(input);
  const auto any = [&] { return parts.begin() + static_cast<ptrdiff_t>(random.Below(parts.size())); };
  switch (random.Below(8)) {
    case 0:
      parts.erase(any());
      break;
    case 1:
      parts.insert(any(), test::Part(random.OneOf(parts)));
      break;
    case 2:
      std::iter_swap(any(), any());
      break;
    case 3:
      parts.insert(any(), random.OneOf(others));
      break;
    case 4:
      any()->kind = static_cast<uint8_t>(random.Below(256));
      break;
    case 5:
      // Most bytes are payload, and a change of their number would lose the whole chunk.
      if (std::string& bytes = any()->bytes; !bytes.empty()) {
        char& byte = bytes[random.Below(bytes.size())];
        byte = static_cast<char>(byte ^ 1 << random.Below(8));
      }
      break;
    default:
      random.scramble(any()->bytes);
  }
  input = test::JoinParts(parts);
}

}  // namespace

void AddDatagramTargets(Targets& targets) {
  targets.push_back(
      {"player_datagrams", [] { return DatagramSeeds(&Exchange::to_player); }, RunPlayerDatagrams, MutateDatagrams});
  targets.push_back(
      {"relay_datagrams", [] { return DatagramSeeds(&Exchange::to_relay); }, RunRelayDatagrams, MutateDatagrams});
}

}  // namespace posecast::fuzz
