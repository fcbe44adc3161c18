// Which versions of the assets a server keeps, in memory and in its state folder.
#include <fmt/core.h>

#include "posecast/client/control.h"
#include "posecast/folder/edition_packs.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/service/server.h"
#include "support/eventually.h"
#include "support/graphs/puppet.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

class KeptPacks : public testing::Test {
 protected:
  void Edit(int version) const {
    files.AddGraph("main", fmt::format(R"("pose": {{"clip": {{"name": "A", "speed": {}}}}})", version));
  }

  void Start(int version) {
    server.reset();
    Edit(version);
    server = Server::Start(GraphFolder::Load(files.path()).value(),
                           {.listen = {.port = 0}, .state_folder = state.path(), .checkpoint_seconds = 0.05})
                 .value();
    control = ControlClient(server->address());
  }

  void MakeWorld() const {
    ASSERT_THAT(control.CreateWorld("w", {.tick_rate = 1, .stepped = true}), IsOk());
    ASSERT_THAT(control.Step("w", {.spawns = {{"main"}}}), IsOk());
  }

  size_t Packs() const { return EditionPacks::List(state.path() / "assets").size(); }

  const PuppetFolder files{R"("pose": "A")"};
  const TempFolder state;
  std::unique_ptr<Server> server;
  ControlClient control{"127.0.0.1:0"};
};

TEST_F(KeptPacks, APausedWorldOutlivesAnyOrderOfDeployments) {
  Start(1);
  MakeWorld();
  const uint64_t hash = control.Hash("w").value().hash;
  int added = 0;
  for (const int version : {2, 1, 3, 1, 2, 2, 1, 4}) {
    files.AddGraph(fmt::format("new{}", ++added), R"("pose": "B")");
    Start(version);
    ASSERT_THAT(control.Hash("w"), IsOk()) << added;
    EXPECT_EQ(control.Hash("w").value().hash, hash);
  }
}

TEST_F(KeptPacks, AWorldThatIsHalfMovedKeepsItsOwn) {
  Start(1);
  MakeWorld();
  const std::string checkpoint = control.ExportWorld("w", "there").value();
  Start(2);
  Start(3);
  EXPECT_EQ(Packs(), 2);
  EXPECT_THAT(control.ImportWorld("w", checkpoint), IsOk());
}

TEST_F(KeptPacks, APausedWorldNeedsNoneThatItHasNeverRun) {
  Start(1);
  MakeWorld();
  // A world that has a command waiting cannot be checkpointed.
  ASSERT_THAT(control.Spawn("w", {"main"}), IsOk());
  for (int version = 2; version < 10; ++version) {
    Edit(version);
    ASSERT_THAT(control.ReloadAssets(), IsOk());
  }
  EXPECT_TRUE(Eventually([&] { return Packs() == 2; })) << Packs();
}

TEST_F(KeptPacks, AnAddedGraphPlaysOnAfterItsRigAndAnotherGraphsFileHaveGone) {
  files.Write("other.rig.json", R"({"model": "puppet.glb", "scale": 2})");
  Start(1);
  ASSERT_THAT(control.AddGraph("first", R"({"rig": "puppet.rig.json", "pose": "A"})"), IsOk());
  ASSERT_THAT(control.AddGraph("mine", R"({"rig": "other.rig.json", "pose": "B"})"), IsOk());
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  ASSERT_THAT(control.Step("w", {.spawns = {{"mine"}}}), IsOk());

  server.reset();
  std::filesystem::remove(files.path() / "other.rig.json");
  std::filesystem::remove(state.path() / "graphs/1.graph");
  for (const uint64_t tick : {2, 3, 4}) {
    Start(1);
    EXPECT_EQ(control.Step("w").value_or(0), tick);
  }
}

TEST_F(KeptPacks, ThoseThatNothingNeedsGoWhileTheServerRuns) {
  Start(1);
  MakeWorld();
  for (int version = 2; version < 20; ++version) {
    Edit(version);
    ASSERT_THAT(control.ReloadAssets(), IsOk());
    ASSERT_THAT(control.Step("w"), IsOk());
  }
  EXPECT_TRUE(Eventually([&] { return control.Step("w").ok() && Packs() <= 2; })) << Packs();
  const uint64_t hash = control.Hash("w").value().hash;
  Start(20);
  EXPECT_EQ(control.Hash("w").value().hash, hash);
}

}  // namespace
}  // namespace posecast::test
