// The `memory` benchmark: what characters and clips keep in memory, and whether a tick allocates.

#include <algorithm>

#include "allocations/counter.h"
#include "bench/bench.h"
#include "bench/workloads.h"
#include "harness/streamed_world.h"
#include "harness/worlds.h"
#include "posecast/base/status_macros.h"

namespace posecast::bench {
namespace {

// This is longer than anything that a world remembers, so all its buffers have reached their full size by then.
constexpr int kSettlingSeconds = 20;
constexpr int kCountedTicks = 300;

// Returns the bytes of codec state for each watched character: in the server, and in a client.
absl::StatusOr<std::pair<double, double>> CodecBytes(const Options& options, const test::HeapCounter& heap) {
  POSECAST_ASSIGN(World world, MakeCrowd(options.rig, options.characters));
  test::StreamedWorld venue(std::move(world));
  venue.Tick(60);
  const int64_t unwatched = heap.bytes;
  test::TestSubscriber& watcher = venue.Join();
  int64_t client = 0;
  for (int tick = 0; tick < 30; ++tick) {
    venue.Tick();
    const int64_t before = heap.bytes - static_cast<int64_t>(watcher.bytes());
    watcher.Forget();
    client += heap.bytes - before;
  }
  const auto both = static_cast<double>(heap.bytes - unwatched);
  return std::pair((both - client) / options.characters, static_cast<double>(client) / options.characters);
}

}  // namespace

Figures Memory(const Options& options) {
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  test::HeapCounter heap;
  test::HeroCrowd crowd(assets, options.characters);
  crowd.Play(kSettlingSeconds);
  const int64_t allocations = crowd.CountDuring(kCountedTicks, heap.allocations);
  const int64_t with_world = heap.bytes;
  crowd.world = test::NewWorld(assets.catalog, kTickRate);
  const auto world_bytes = static_cast<double>(with_world - heap.bytes);

  POSECAST_ASSIGN(const auto codec, CodecBytes(options, heap));
  POSECAST_ASSIGN(const World single, MakeCrowd(options.rig, 1));
  double clip_bytes = 0;
  double error = 0;
  for (const RigClip& clip : single.rig(1).clips) {
    clip_bytes += static_cast<double>(clip.keys->bytes());
    error = std::max(error, clip.error);
  }
  return std::vector<Figure>{
      {"memory.hero_bytes", world_bytes / options.characters, "bytes a hero, with 1 s of history and 10 s of events"},
      {"memory.tick_allocations", static_cast<double>(allocations),
       "allocations in 300 ticks of them all, with their commands"},
      {"memory.encoder_bytes", codec.first, "bytes more for one of the crowd who is watched"},
      {"memory.decoder_bytes", codec.second, "bytes for it in a client's decoder"},
      {"memory.clips_kb", clip_bytes / 1000, "KB for all the rig's clips"},
      {"memory.clips_error_mm", 1000 * error, "mm from their source, at worst"}};
}

}  // namespace posecast::bench
