#include "support/servers/beat_watcher.h"

#include "support/eventually.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Creates the world and its character, waiting for the server if need be. Returns the client that did so.
ControlClient CreateMetronomeWorld(const std::string& address, const std::string& world,
                                   const Credentials& credentials) {
  ControlClient control(address, {.credentials = credentials, .retry_seconds = 60});
  EXPECT_TRUE(Eventually([&] { return !absl::IsUnavailable(control.CreateWorld(world, {BeatWatcher::kTickRate})); }));
  EXPECT_THAT(control.Spawn(world, {"main"}), IsOk());
  return control;
}

}  // namespace

BeatFolder::BeatFolder()
    : PuppetFolder(R"("parameters": {"count": {"type": "int"}}, "pose": "C")",
                   R"("clips": {"C": {"tracks": [{"events": [{"time": 0.11, "cue": "beat"},
                                                             {"time": 0.36, "cue": "beat"}]}]}})") {}

BeatWatcher::BeatWatcher(const std::string& address, const std::string& world, const Credentials& credentials)
    : control(CreateMetronomeWorld(address, world, credentials)),
      stream_(Subscribe(address, {.world = world, .credentials = credentials}).value()),
      reports_(TickStream::Open(address, world, {credentials}).value()) {
  Collect();
  new_worlds_ = 0;
}

void BeatWatcher::Collect() {
  const Scene& scene = stream_.Advance(0.1);
  new_worlds_ += scene.is_new_world() ? 1 : 0;
  for (const Event& event : scene.events()) beats_.push_back(event.tick);
  const std::vector<TickReport> reports = reports_.Take().value();
  for (const TickReport& report : reports) reported_ticks_.push_back(report.tick);
}

void BeatWatcher::WaitForBeats(size_t more) {
  const size_t wanted = beats_.size() + more;
  EXPECT_TRUE(Eventually([&] {
    Collect();
    return beats_.size() >= wanted && !reported_ticks_.empty() && reported_ticks_.back() >= beats_.back();
  })) << stream_.status();
}

void BeatWatcher::ExpectEveryEventOnce() {
  EXPECT_EQ(new_worlds_, 0);
  for (size_t i = 1; i < beats_.size(); ++i) ASSERT_EQ(beats_[i], beats_[i - 1] + kTicksABeat);
  for (size_t i = 1; i < reported_ticks_.size(); ++i) ASSERT_EQ(reported_ticks_[i], reported_ticks_[i - 1] + 1);
}

}  // namespace posecast::test
