// Every hand-off between our own threads, all at once. It leaves gRPC and oneTBB out, so that ThreadSanitizer, which
// cannot see into those, can watch it: `./dev test --threads`.
#include <future>
#include <thread>

#include <gtest/gtest.h>

#include "harness/folders.h"
#include "harness/temp_folder.h"
#include "posecast/base/files.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/host/host.h"
#include "posecast/playback/playback.h"
#include "posecast/ragdoll/physics.h"

namespace posecast::test {
namespace {

std::filesystem::path KeptProject() { return SourceFolder() / "tests/formats/1/project"; }

void OwnThreads(size_t count, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  const std::array<std::jthread, 2> others = {std::jthread(drain), std::jthread(drain)};
  drain();
}

// A sink whose frames go from the world's thread to that world's sender thread, and from there to whoever takes them.
class QueuedSink final : public FrameSink, public std::enable_shared_from_this<QueuedSink> {
 public:
  explicit QueuedSink(TaskThread* sender = nullptr) : sender_(sender) {}

  void Send(std::string frame) override {
    const auto keep = [self = shared_from_this(), bytes = std::move(frame)] {
      const std::lock_guard lock(self->mutex_);
      self->frames_.push_back(bytes);
    };
    sender_ != nullptr ? void(sender_->Post(keep)) : keep();
  }
  void Close(absl::Status /*why*/) override {}
  size_t unsent() const override { return 0; }

  std::vector<std::string> Take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(frames_, {});
  }

 private:
  TaskThread* sender_;
  std::mutex mutex_;
  std::vector<std::string> frames_;
};

uint64_t HashOfCrowd(const Threads& threads) {
  World world =
      World::Create(GraphFolder::Load(KeptProject()).value()->catalog(), {}, {threads, MakePhysics()}).value();
  constexpr int kCrowd = 1500;
  for (int i = 0; i < kCrowd; ++i) EXPECT_TRUE(world.Spawn({.graph = "main", .placement = {{3 * i, 0, 0}}}).ok());
  ClipStore clips;
  Broadcast broadcast(world, clips);
  std::vector<std::shared_ptr<QueuedSink>> sinks;
  for (const Encoding encoding : {Encoding::kPlain, Encoding::kPoses, Encoding::kPoses, Encoding::kRecipes})
    broadcast.Add(sinks.emplace_back(std::make_shared<QueuedSink>()), {.encoding = encoding});
  for (CharacterId tick = 1; tick <= 5; ++tick) {
    for (CharacterId id = tick; id <= kCrowd; id += 7)
      EXPECT_TRUE(world.Send(id, std::vector<Command>{SetParameter{"go", true}}).ok());
    if (tick > 1) world.Send(tick, std::vector<Command>{StartRagdoll{}}).IgnoreError();
    world.Step();
    broadcast.Publish();
    for (const std::shared_ptr<QueuedSink>& sink : sinks) broadcast.Acknowledge(*sink, world.tick());
  }

  // A client's poses are worked out by whichever thread asks first.
  FrameDecoder decoder;
  Playback playback;
  for (const std::string& frame : sinks[1]->Take()) playback.Add(decoder.Decode(frame).value());
  const std::span<const Character> characters = playback.SkipToNewest().characters();
  std::atomic<size_t> joints = 0;
  threads(3 * characters.size(), [&](size_t index) { joints += characters[index / 3].joint_matrices().size(); });
  EXPECT_EQ(joints, size_t{3} * kCrowd * world.rig(1).skeleton().size());
  return world.Hash();
}

TEST(Handoffs, AWorldsWorkIsSharedOutWithoutChangingIt) {
  EXPECT_EQ(HashOfCrowd(OwnThreads), HashOfCrowd(CallersThread));
}

void InWorld(HostedWorld& hosted, const std::function<void()>& task) {
  std::promise<void> done;
  const auto call = [&](const absl::Status& refusal) {
    if (refusal.ok()) task();
    hosted.Commit();
    done.set_value();
  };
  ASSERT_TRUE(hosted.PostCall(call).ok());
  done.get_future().get();
}

// Runs a game and a client on one world, and deletes the world while its own clock is still ticking.
void PlayRound(Host& host, const std::string& name) {
  ASSERT_TRUE(host.worlds().Create(name, {.tick_rate = 200}).ok());
  const std::shared_ptr<HostedWorld> hosted = host.worlds().Find(name).value();
  const auto sink = std::make_shared<QueuedSink>(&hosted->sender());
  uint64_t next_report = 0;
  InWorld(*hosted, [&] {
    EXPECT_TRUE(hosted->Spawn({"main"}).ok());
    hosted->Subscribe(sink, {.encoding = Encoding::kRecipes}, {});
    next_report = hosted->clients().JoinFeed(TickFeed::Detail::kAll);
  });
  FrameDecoder decoder(std::bind_front(&ClipStore::FindAll, &host.context().clips));
  uint64_t seen = 0;
  while (seen < 20) {
    std::promise<bool> report;
    hosted->feed().Read(next_report++, &report,
                        [&](const absl::StatusOr<std::string>& bytes) { report.set_value(bytes.ok()); });
    ASSERT_TRUE(report.get_future().get());
    for (const std::string& frame : sink->Take()) seen = decoder.Decode(frame).value().tick;
    InWorld(*hosted, [&] { hosted->clients().broadcast().Acknowledge(*sink, seen); });
  }
  EXPECT_TRUE(host.worlds().Delete(name).ok());
}

TEST(Handoffs, WorldsComeAndGoWhileAssetsAreReloadedAndAllIsSaved) {
  const TempFolder assets;
  const TempFolder state;
  std::filesystem::copy(KeptProject(), assets.path());
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(assets.path()).value();
  const auto context = std::make_shared<ServerContext>();
  context->catalog.Set(folder->catalog());
  context->checkpoint_seconds = 0.02;
  context->state = StateFolder::Open(state.path()).value();
  Host host(context, folder);
  ASSERT_TRUE(host.Recover().ok());

  const auto repeat = [](std::function<void(int round)> chore) {
    return std::jthread([own = std::move(chore)](const std::stop_token& stop) {
      for (int round = 0; !stop.stop_requested(); ++round, std::this_thread::yield()) own(round);
    });
  };
  {
    const std::array chores = {
        repeat([&](int round) {
          assets.Write("item.graph.json",
                       std::string(R"({"rig": "puppet.rig.json", "variations": {"other": {}}, "pose": )") +
                           (round % 2 == 0 ? R"("A"})" : R"("Travel" })"));
          EXPECT_TRUE(host.assets().Reload().ok());
          EXPECT_TRUE(host.assets()
                          .AddGraph("added" + std::to_string(round % 4), R"({"rig": "puppet.rig.json", "pose": "B"})")
                          .ok());
        }),
        repeat([&](int /*round*/) {
          host.SyncJournals();
          host.assets().RemoveUnusedPacks();
          EXPECT_LE(host.Status().worlds.size(), 2);
        })};
    const auto play = [&](const std::string& name) {
      for (int round = 0; round < 3; ++round) PlayRound(host, name);
    };
    const std::array games = {std::jthread(play, "a"), std::jthread(play, "b")};
  }
  EXPECT_TRUE(host.ShutDown(HostedWorld::Clock::now()).ok());
  EXPECT_EQ(context->characters, 0);
  EXPECT_EQ(context->subscribers, 0);
}

}  // namespace
}  // namespace posecast::test
