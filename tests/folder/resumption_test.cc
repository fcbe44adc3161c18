// A reload in the middle of a move. The character must go on as its twin does, whose graph was never reloaded.
#include "posecast/folder/graph_folder.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kLungeRig = R"("clips": {"Travel": {"root_motion": true,
    "tracks": [{"events": [{"time": 0.15, "cue": "grunt"}, {"time": 0.25, "end": 0.75, "cue": "blade"}]}]}})";

void ExpectAReloadToChangeNothing(const std::string& pose, const std::string& edited) {
  constexpr int kTicks = 16;
  for (int reload_tick = 1; reload_tick < kTicks; ++reload_tick) {
    SCOPED_TRACE(reload_tick);
    const PuppetFolder files(R"("pose": )" + pose, kLungeRig);
    const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(files.path()).value();
    TestCharacter twin(files);
    TestCharacter reloaded(folder->catalog(), {"main"}, 10);
    twin.Step(reload_tick);
    reloaded.Step(reload_tick);

    files.AddGraph("main", R"("parameters": {"added": {"type": "float"}}, "pose": )" + edited);
    Diagnostics diagnostics;
    ASSERT_TRUE(folder->Reload(diagnostics));
    ASSERT_THAT(reloaded.world().Reload(folder->catalog()), IsOk());
    for (int tick = reload_tick; tick < kTicks; ++tick) {
      ASSERT_THAT(reloaded.Step().placement().position, IsWithin(1e-5, twin.Step().placement().position));
      for (const char* probe : {"a", "b", "c", "d"})
        ASSERT_THAT(reloaded.Joint(probe).translation, IsWithin(1e-5, twin.Joint(probe).translation)) << probe;
    }
    EXPECT_EQ(reloaded.TakeEvents(), twin.TakeEvents());
  }
}

// The edits leave the node where it is, wrap another round it, and move it to a second layer.
void ExpectAReloadToChangeNothing(const std::string& pose) {
  ExpectAReloadToChangeNothing(pose, pose);
  ExpectAReloadToChangeNothing(pose, R"({"transform": {"joint": "head", "scale": 2, "pose": )" + pose + "}}");
  const std::string layer = R"({"root_motion": true, "pose": )" + pose + "}]}}";
  ExpectAReloadToChangeNothing(R"({"layers": {"base": "Nod", "layers": [)" + layer,
                               R"({"layers": {"base": "Nod", "layers": [{"pose": "Bend"}, )" + layer);
}

TEST(ReloadInMidMove, ALungeKeepsItsDistanceAndItsSwingStaysOneWindow) {
  ExpectAReloadToChangeNothing(R"({"machine": {"initial": "idle",
      "states": {"idle": {"pose": "A"}, "lunge": {"pose": {"clip": {"name": "Travel", "loop": false}}}, "rest": {"pose": "B"}},
      "transitions": [{"from": "idle", "to": "lunge", "exit_time": 0.2, "duration": 0.3},
                      {"from": "lunge", "to": "rest", "exit_time": 0.8, "duration": 0.4}]}})");
}

TEST(ReloadInMidMove, ASyncedBlendKeepsItsPlace) {
  ExpectAReloadToChangeNothing(R"({"blend": {"by": "0.3", "from": "Travel", "to": "B"}})");
}

TEST(ReloadInMidMove, ARandomChoiceIsKept) {
  ExpectAReloadToChangeNothing(R"({"select": {"options": [{"chance": 1, "pose": "A"}, {"chance": 1, "pose": "B"},
                                                          {"chance": 1, "pose": "C"}, {"chance": 1, "pose": "D"}]}})");
}

}  // namespace
}  // namespace posecast::test
