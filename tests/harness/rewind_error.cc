#include "harness/rewind_error.h"

#include <chrono>
#include <stdexcept>
#include <thread>

#include "harness/hero.h"
#include "harness/proxy.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/service/server.h"

namespace posecast::test {
namespace {

// Returns the largest distance between the shown and the rewound hitboxes, at the ends of each hitbox's three axes.
double DistanceBetween(const Character& shown, const Location& rewound) {
  double worst = 0;
  for (size_t i = 0; i < rewound.hitboxes.size(); ++i) {
    const Hitbox& hitbox = shown.rig().hitboxes[i];
    const glm::dmat4 seen = shown.TransformOf(hitbox);
    for (int axis = 0; axis < 3; ++axis) {
      for (const double side : {-1, 1}) {
        const double reach = side * (hitbox.half_extents[axis] + hitbox.radius);
        const glm::dmat4 found = ToMatrix(rewound.hitboxes[i]);
        worst = std::max(worst, glm::distance(seen[3] + reach * seen[axis],
                                              found[3] + reach * glm::length(seen[axis]) * found[axis]));
      }
    }
  }
  return worst;
}

}  // namespace

double RewindError(const demo::CharacterAssets& assets, double tick_rate, double round_trip, int moments) {
  const std::unique_ptr<Server> server = Server::Start(assets.catalog, 0).value();
  const ControlClient control(server->address());
  // A client that joins or stalls misses frames, and then mixes two distant ticks. The default limit would refuse those
  // moments, so it is raised here to measure them too.
  const WorldOptions options{
      .tick_rate = tick_rate, .stepped = true, .tiers = {{0.001}}, .history_seconds = 10, .max_moment_ticks = 1000};
  if (!control.CreateWorld("w", options).ok()) throw std::runtime_error("no world");
  const CharacterId id = control.Step("w", {{{assets.graph}}}).value().spawns.at(0).value();
  const Proxy proxy(server->address(), {.round_trip = round_trip, .jitter = round_trip / 5});
  Stream stream = Subscribe(proxy.address(), {"w"}).value();
  HeroInput hero(assets, 20, tick_rate);

  double worst = 0;
  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; moments > 0; ++tick) {
    std::this_thread::sleep_until(start + std::chrono::duration<double>(tick / tick_rate));
    if (tick > 60 * tick_rate || !control.Step("w", {.commands = {{id, hero.Next()}}}).ok())
      throw std::runtime_error("the world stalled");
    const Character* shown = stream.Advance(1 / tick_rate).Find(id);
    // The hero's first move is a jump from the origin to its random start, so moments that include it are left out.
    if (shown == nullptr || shown->moment().from_tick < 2) continue;
    const Location rewound =
        control.Locate("w", {{{.character = id, .when = shown->moment(), .hitboxes = true}}}).value().at(0).value();
    if (rewound.hitboxes.empty()) throw std::runtime_error("the rig has no hitboxes");
    worst = std::max(worst, DistanceBetween(*shown, rewound));
    --moments;
  }
  return worst;
}

}  // namespace posecast::test
