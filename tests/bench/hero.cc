// A full graph with new input on every tick, and nobody watching.

#include "bench/contest.h"
#include "bench/workloads.h"
#include "posecast/base/status_macros.h"

namespace posecast::bench {

Figures Heroes(const Options& options) {
  POSECAST_ASSIGN(const demo::Cast cast, LoadHero(options.graph));
  Troupe troupe(cast, options.characters);
  // Until everyone has had a few triggers, they are all in the same states.
  troupe.Play(5);
  POSECAST_ASSIGN(
      const Yardstick race,
      RaceBesidePeer(options, {[&] { troupe.Think(); }, [&] { troupe.Send(); }, [&] { troupe.world.Step(); }}, 61));
  const double commands = race.times[1] / options.characters;
  const double tick = race.times[2] / options.characters;
  return std::vector<Figure>{{"hero.ns", commands + tick, "ns a character: its commands, and the world's tick"},
                             {"hero.commands_ns", commands, "of that, checking and queueing the commands"},
                             {"hero.logic_ns", tick, "logic, events and history"},
                             race.Speedup("hero.speedup", commands + tick)};
}

}  // namespace posecast::bench
