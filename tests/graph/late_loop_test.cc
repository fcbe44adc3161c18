// Clips whose first key is after time 0, as in Blender's default export.
#include "harness/gltf_writer.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Walk's keys go from 0.25 s to 1.25 s. In that second the root goes 2 m, and the probe's x from 0 to 1.
class LateFolder : public PuppetFolder {
 public:
  explicit LateFolder(const std::string& pose)
      : PuppetFolder(R"("pose": )" + pose, R"("clips": {"Walk": {"root_motion": true,
            "tracks": [{"events": [{"time": 0.75, "cue": "step"}]}]}})") {
    GltfWriter gltf;
    gltf.Animation("Walk", {{0, "translation", {0.25, 1.25}, {0, 0, 0, 0, 0, 2}},
                            {1, "translation", {0.25, 1.25}, {0, 1, 0, 1, 1, 0}}});
    Write("puppet.glb",
          gltf.Glb(R"("skins": [{"joints": [0, 1]}], "nodes": [{"name": "root", "children": [1]}, {"name": "a"}])"));
  }
};

TEST(LateLoops, NeverStall) {
  for (const char* pose : {R"("Walk")", R"({"blend": {"by": "0.5", "from": "Walk", "to": "Walk"}})"}) {
    TestCharacter actor(LateFolder{pose});
    for (int tick = 1; tick <= 25; ++tick)
      ASSERT_NEAR(actor.Step().placement().position.z, 0.2 * tick, 1e-4) << tick << " of " << pose;
  }
}

TEST(LateLoops, KeepTheirEventsOnTheSamePoses) {
  TestCharacter actor(LateFolder(R"("Walk")"));
  EXPECT_EQ(actor.Step(15).TakeEvents(), "5:step 15:step");
  EXPECT_NEAR(actor.Time('A'), 0.5, 1e-4);
}

TEST(LateLoops, RunBackwardsToo) {
  TestCharacter actor(LateFolder(R"({"clip": {"name": "Walk", "reverse": true}})"));
  for (int tick = 1; tick <= 25; ++tick) ASSERT_NEAR(actor.Step().placement().position.z, -0.2 * tick, 1e-4) << tick;
}

TEST(LateLoops, AOneShotStillStartsAtZero) {
  TestCharacter actor(LateFolder(R"({"clip": {"name": "Walk", "loop": false}})"));
  EXPECT_EQ(actor.Step(20).TakeEvents(), "8:step");
  EXPECT_NEAR(actor.placement().position.z, 2, 1e-4);
}

TEST(LateLoops, ACharacterWithNoGraphLoopsThemSmoothly) {
  TestCharacter actor(LateFolder(R"("Walk")"), {.rig = "puppet"});
  actor.Send(ControlClip{"Walk"});
  for (int tick = 1; tick <= 25; ++tick) ASSERT_NEAR(actor.Step().placement().position.z, 0.2 * tick, 1e-4) << tick;
}

}  // namespace
}  // namespace posecast::test
