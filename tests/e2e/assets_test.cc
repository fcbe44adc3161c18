// End-to-end tests of `posecast init`, the JSON Schemas, and changing the assets of a running server.
#include <csignal>

#include <nlohmann/json.hpp>

#include "posecast/base/files.h"
#include "posecast/demo/character_assets.h"
#include "support/eventually.h"
#include "support/matchers.h"
#include "support/process.h"
#include "support/servers/beat_watcher.h"
#include "support/servers/network.h"

namespace posecast::test {
namespace {

nlohmann::json ReadCommented(const std::filesystem::path& file) {
  return nlohmann::json::parse(ReadWhole(file).value(), nullptr, true, true);
}

TEST(Init, FindsWhatTheMannequinsOwnRigSaysAndWritesOverNothing) {
  const TempFolder folder;
  const std::string init = "posecast init " + (demo::MannequinFolder() / "mannequin.glb").string() + " --out start";
  ASSERT_EQ(Shell(init + " > /dev/null && posecast check start", folder.path()), "");
  const nlohmann::json rig = ReadCommented(folder.path() / "start/mannequin.rig.json");
  const nlohmann::json own = ReadCommented(demo::MannequinFolder() / "mannequin.rig.json");
  EXPECT_EQ(rig["masks"]["upper"].dump(), R"({"spine":1})");
  EXPECT_TRUE(rig["hitboxes"].contains("head"));
  EXPECT_TRUE(rig["clips"]["Roll"].value("root_motion", false));
  for (const std::string gait : {"Walk", "Run", "WalkBack"}) {
    EXPECT_NEAR(rig["clips"][gait]["ground_speed"].get<double>() / own["clips"][gait]["ground_speed"].get<double>(), 1,
                0.1)
        << gait;
    const nlohmann::json& feet = rig["clips"][gait]["tracks"][0]["events"];
    ASSERT_THAT(feet, SizeIs(2)) << gait;
    EXPECT_EQ(feet[1]["foot"], "right_down");
    EXPECT_NEAR(feet[1]["time"], own["clips"][gait]["tracks"][0]["events"][1]["time"], 0.06) << gait;
  }
  EXPECT_THAT(
      Shell("posecast simulate start/*.graph.json --script start/*.script.json --explain | sed -n 20p", folder.path()),
      HasSubstr("Walk"));
  EXPECT_THAT(Shell(init, folder.path()), HasSubstr("mannequin.graph.json exists already"));
}

TEST(Schemas, TakeTheDemosFilesAndNotAMisspelledKey) {
  const TempFolder folder;
  const auto problems_of = [&](const std::string& kind, const nlohmann::json& json) {
    const std::filesystem::path schema = demo::MannequinFolder().parent_path() / "schemas" / (kind + ".schema.json");
    return Shell("/usr/bin/python3 -m jsonschema -i " + folder.Write("file.json", json.dump()) + ' ' + schema.string());
  };
  EXPECT_EQ(problems_of("rig", ReadCommented(demo::MannequinFolder() / "mannequin.rig.json")), "");
  EXPECT_EQ(problems_of("graph", ReadCommented(demo::MannequinFolder() / "mannequin.graph.json")), "");
  EXPECT_THAT(problems_of("graph", R"({"pose": {"clip": {"nmae": "A"}}})"_json), HasSubstr("nmae"));
  EXPECT_EQ(problems_of("script", R"({"extras": [{"parameters": [{"name": "speed", "value": 2}]}], "commands": [
      {"tick": 1, "place": {"position": [1, 2, 3], "teleport": true}, "stop_ragdoll": {"duration": 1}, "groups": 2}]})"_json),
            "");
  EXPECT_THAT(problems_of("script", R"({"commands": [{"place": {"position": [1, 2]}}]})"_json), HasSubstr("[1, 2]"));
  EXPECT_THAT(problems_of("rig", R"({"handedness": "both"})"_json), HasSubstr("both"));
  EXPECT_THAT(ReadWhole(demo::MannequinFolder().parent_path() / "schemas/rig.schema.json").value(),
              HasSubstr("Metres in one of the model's units."));
}

class ChangingAssets : public testing::Test {
 protected:
  void Start(const std::string& assets, const std::string& flag) {
    server.reset();
    server = std::make_unique<Process>(std::vector<std::string>{"posecast", "serve", assets, "--listen", address,
                                                                "--http", http, "--state", state.path(), flag});
    server->WaitForLine("listening on ");
  }

  // Rewrites the graph so that its last parameter has this name.
  void Edit(const std::string& parameter) const {
    folder.AddGraph(
        "main", R"("parameters": {"count": {"type": "int"}, ")" + parameter + R"(": {"type": "int"}}, "pose": "C")");
  }

  // Waits until the running character has that parameter, which shows that it has moved to the edited graph.
  static bool ComesToHave(const BeatWatcher& world, const std::string& parameter) {
    return Eventually(
        [&] { return world.control.GetCharacter("arena", 1).value().parameters.back().name == parameter; });
  }

  const BeatFolder folder;
  const TempFolder state;
  const std::string address = FreeAddress();
  const std::string http = FreeAddress();
  std::unique_ptr<Process> server;
};

TEST_F(ChangingAssets, AWatchedEditReachesARunningWorldAndABrokenOneIsReported) {
  Start(folder.path(), "--watch");
  BeatWatcher world(address, "arena");
  ASSERT_THAT(world.control.Send("arena", 1, {SetParameter{"count", 7}}), IsOk());
  folder.AddGraph("main", R"("pose": "Bnd")");
  EXPECT_THAT(server->WaitForLine("main.graph.json:2:9: error: "), HasSubstr("did you mean 'Bend'"));
  EXPECT_EQ(MetricOf(http, "posecast_broken_assets"), 1);
  world.WaitForBeats(2);

  Edit("first");
  ASSERT_TRUE(ComesToHave(world, "first"));
  EXPECT_EQ(MetricOf(http, "posecast_broken_assets"), 0);
  EXPECT_EQ(world.control.GetCharacter("arena", 1).value().parameters.front().value, Value(7));
  world.WaitForBeats(4);
  world.ExpectEveryEventOnce();
  EXPECT_EQ(world.reconnections(), 0);
}

TEST_F(ChangingAssets, APackIsServedAndReloadedAndWorldsOutliveAKillWithAnyChange) {
  const std::string pack = state.path() / "game.pack";
  const auto cook = [&] {
    EXPECT_THAT(Shell("posecast cook . --out " + pack, folder.path()),
                HasSubstr("the graphs [main] and the rigs [puppet]"));
  };
  cook();
  Start(pack, "--checkpoint-seconds=1000");
  BeatWatcher world(address, "arena");
  Edit("first");
  cook();
  EXPECT_EQ(Shell("posecast reload " + address), "graph main\n");
  ASSERT_TRUE(ComesToHave(world, "first"));

  Edit("second");
  Start(folder.path(), "--checkpoint-seconds=1000");
  EXPECT_TRUE(ComesToHave(world, "second"));
  world.WaitForBeats(8);
  world.ExpectEveryEventOnce();

  // The checkpoint before the newest is kept too, so it takes two more before no file names the old packs.
  for (int stops = 0; stops < 2; ++stops) {
    server->Signal(SIGTERM);
    ASSERT_EQ(server->Wait(), 0);
    Start(folder.path(), "--checkpoint-seconds=1000");
    world.WaitForBeats(1);
  }
  EXPECT_EQ(Shell("ls assets | wc -l", state.path()), "1\n");
}

}  // namespace
}  // namespace posecast::test
