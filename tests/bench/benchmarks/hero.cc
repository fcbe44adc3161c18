// The `hero` benchmark: a full graph that gets new input on every tick, with nobody watching.

#include "bench/peers/comparison.h"
#include "bench/workloads.h"
#include "posecast/base/status_macros.h"

namespace posecast::bench {

Figures Heroes(const Options& options) {
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  test::HeroCrowd crowd(assets, options.characters);
  // Until each hero has had a few triggers, they are all in the same states, which would flatter the result.
  crowd.Play(5);
  POSECAST_ASSIGN(
      const TimesWithPeer timed,
      TimeBesidePeer(options,
                     {[&] { crowd.GenerateCommands(); }, [&] { crowd.SendCommands(); }, [&] { crowd.world.Step(); }},
                     61));
  const double commands = timed.times[1] / options.characters;
  const double tick = timed.times[2] / options.characters;
  return std::vector<Figure>{{"hero.ns", commands + tick, "ns a character: its commands, and the world's tick"},
                             {"hero.commands_ns", commands, "of that, checking and queueing the commands"},
                             {"hero.logic_ns", tick, "logic, events and history"},
                             timed.Speedup("hero.speedup", commands + tick)};
}

}  // namespace posecast::bench
