// Rigs that extend other rigs, on the same model or on another.
#include "posecast/demo/character_assets.h"
#include "posecast/import/loader.h"
#include "support/models/bodies.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

class Extended : public ImportFixture {
 protected:
  Extended() {
    FigureWriter person = FigureWriter::Person();
    person.AddClip("Walk", 1, PlantedWalk());
    person.AddClip("March", 1, FigureWriter::Gait(0));
    folder.Write("person.gltf", person.Gltf());
    folder.Write("base.rig.json", R"({"model": "person.gltf",
        "masks": {"upper": {"chest": 1}},
        "sockets": {"grip": {"joint": "hand_l", "position": [0.1, 0, 0]}},
        "hitboxes": {"skull": {"joint": "head", "position": [0, 0.1, 0], "radius": 0.1, "group": "head"}},
        "clips": {"Walk": {"root_motion": true, "tracks": [{"events": [{"time": 0.5, "cue": "step"}]}]},
                  "March": {"ground_speed": 1.2}}})");
  }

  // Writes a person of twice the size, with other names and axes.
  void WriteGiant() const {
    FigureWriter giant = PersonOfBuild(2, 2);
    RenameBones(giant,
                {{"hips", "Hips"},
                 {"spine", "Spine"},
                 {"chest", "Spine1"},
                 {"neck", "Neck"},
                 {"head", "Head"},
                 {"upper_arm", "%Arm"},
                 {"forearm", "%ForeArm"},
                 {"hand", "%Hand"},
                 {"thigh", "%UpLeg"},
                 {"shin", "%Leg"},
                 {"foot", "%Foot"},
                 {"toe", "%ToeBase"}},
                "Left", "Right");
    std::vector<FigureWriter::Channel> none;
    ScrambleAxes(giant, none, 5);
    folder.Write("giant.gltf", giant.Gltf());
  }

  // Returns where a socket or a hitbox is at the start of the clip "March".
  glm::vec3 PlaceOf(const auto& shape) const {
    return Matrix(rig->skeleton()[shape.joint].name, 0, "March") * glm::vec4(shape.offset.translation, 1);
  }
};

TEST_F(Extended, OnTheSameModelItsOwnSettingsWinOneByOne) {
  ASSERT_EQ(LoadFile("a.rig.json", R"({"extends": "base.rig.json", "sockets": {"hat": {"joint": "head"}},
                                       "clips": {"Walk": {"root_motion": false}}, "hitboxes": {}})"),
            "");
  EXPECT_THAT(rig->info.sockets, SizeIs(2));
  EXPECT_EQ(std::ranges::count(rig->info.hitboxes, "skull", &Hitbox::name), 0);
  EXPECT_TRUE(rig->FindClip("Walk")->root.empty());
  EXPECT_THAT(rig->FindClip("Walk")->events, SizeIs(1));
  EXPECT_EQ(rig->FindClip("March")->ground_speed, 1.2);
}

TEST_F(Extended, OnAnotherModelEverythingIsCarriedOverInProportion) {
  WriteGiant();
  ASSERT_EQ(LoadFile("a.rig.json", R"({"extends": "base.rig.json", "model": "giant.gltf"})"), "");
  EXPECT_NEAR(rig->FindClip("Walk")->root.Between(0, 1).z, 2, 0.02);
  EXPECT_THAT(rig->FindClip("Walk")->events, SizeIs(1));
  EXPECT_NEAR(rig->FindClip("March")->ground_speed.value_or(0), 2.4, 0.02);

  EXPECT_THAT(PlaceOf(rig->info.sockets.at(0)) - Place("LeftHand", 0, "March"), IsWithin(0.005, glm::dvec3(0.2, 0, 0)));
  const Hitbox& skull = rig->info.hitboxes.at(0);
  EXPECT_THAT(PlaceOf(skull) - Place("Head", 0, "March"), IsWithin(0.005, glm::dvec3(0, 0.2, 0)));
  EXPECT_NEAR(skull.radius, 0.2, 0.005);
  EXPECT_EQ(skull.group, "head");

  const auto weight_of = [&](const char* joint) {
    return rig->masks.at("upper")[rig->skeleton().Find(joint).value_or(0)];
  };
  EXPECT_EQ(weight_of("LeftHand"), 1);
  EXPECT_EQ(weight_of("LeftLeg"), 0);
  EXPECT_EQ(rig->FindJoint("hand_l"), rig->skeleton().Find("LeftHand"));
}

TEST_F(Extended, WithAnotherScaleAllLengthsFollow) {
  ASSERT_EQ(LoadFile("a.rig.json", R"({"extends": "base.rig.json", "scale": 0.5})"), "");
  EXPECT_THAT(PlaceOf(rig->info.sockets.at(0)) - Place("hand_l", 0, "March"), IsAt(0.05, 0, 0));
  EXPECT_NEAR(glm::length(PlaceOf(rig->info.hitboxes.at(0)) - Place("head", 0, "March")), 0.05, 1e-4);
  EXPECT_EQ(rig->FindClip("March")->ground_speed, 0.6);
}

TEST_F(Extended, AClipThatIsMirroredInPlaceSwapsTheEventsThatItInherits) {
  folder.Write("feet.rig.json", R"({"model": "person.gltf", "clips": {"Walk": {"tracks": [{"events": [
      {"time": 0, "end": 0.5, "foot": "left_down"}]}]}}})");
  ASSERT_EQ(LoadFile("a.rig.json", R"({"extends": "feet.rig.json", "clips": {"Walk": {"mirror": true}}})"), "");
  EXPECT_EQ(rig->FindClip("Walk")->Describe().events.at(0).name, "right_down");
}

TEST_F(Extended, HandsThatTheBaseKeepsTogetherStayTogether) {
  FigureWriter person = FigureWriter::Person();
  person.AddClip("Clasp", 1, Clasp());
  folder.Write("clasp.gltf", person.Gltf());
  folder.Write("short.gltf", PersonOfBuild(0.7f, 1.1f).Gltf());
  folder.Write("short.rig.json",
               R"({"model": "short.gltf", "animations": "clasp.gltf", "retarget": [{"hands_together": true}]})");
  FigureWriter broad = FigureWriter::Person();
  broad["upper_arm_l"].offset.x = 0.35f;
  broad["upper_arm_r"].offset.x = -0.35f;
  folder.Write("broad.gltf", broad.Gltf());
  ASSERT_EQ(LoadFile("a.rig.json", R"({"extends": "short.rig.json", "model": "broad.gltf"})"), "");
  EXPECT_NEAR(glm::distance(Place("hand_l"), Place("hand_r")), 0.06, 0.02);
}

TEST_F(Extended, ASocketAboveTheHeadStaysAboveIt) {
  const std::string demo = demo::MannequinFolder().string();
  folder.Write("halo.rig.json", R"({"extends": ")" + demo + R"(/mannequin.rig.json", "sockets": {
      "a": {"joint": "head", "position": [0, 0.25, 0]}, "b": {"joint": "head", "position": [0, 0.5, 0]}}})");
  ASSERT_EQ(LoadFile("a.rig.json", R"({"extends": "halo.rig.json", "model": ")" + demo + R"(/dwarf.glb"})"), "");
  // The top of the dwarf's head is 0.29 m above its joint.
  EXPECT_GT(rig->info.sockets.at(0).offset.translation.y, 0.3);
  EXPECT_GT(rig->info.sockets.at(1).offset.translation.y, rig->info.sockets.at(0).offset.translation.y + 0.1);
}

TEST_F(Extended, PathsInTheBaseAreRelativeToTheBase) {
  ASSERT_EQ(LoadFile("deep/a.rig.json", R"({"extends": "../base.rig.json"})"), "");
  EXPECT_THAT(ClipNames(), testing::UnorderedElementsAre("March", "Walk"));
}

TEST_F(Extended, ACircleOrAMissingBaseIsRefused) {
  folder.Write("b.rig.json", R"({"extends": "a.rig.json"})");
  EXPECT_THAT(LoadFile("a.rig.json", R"({"extends": "b.rig.json"})"), HasSubstr("extend"));
  EXPECT_EQ(rig, nullptr);
  EXPECT_THAT(LoadFile("a.rig.json", R"({"extends": "gone.rig.json"})"), HasSubstr("gone.rig.json"));
}

TEST_F(Extended, TheDemosDwarfHasAllTheMannequinsClipsAndDrawsItsSword) {
  Diagnostics diagnostics(Diagnostics::Advice::kGiven);
  Loader loader;
  const auto mannequin = loader.LoadRig(demo::MannequinFolder() / "mannequin.rig.json", diagnostics);
  rig = loader.LoadRig(demo::MannequinFolder() / "dwarf.rig.json", diagnostics);
  ASSERT_THAT(diagnostics.lines(), IsEmpty());
  EXPECT_EQ(rig->clips.size(), mannequin->clips.size());
  EXPECT_EQ(rig->info.hitboxes.size(), mannequin->info.hitboxes.size());
  EXPECT_TRUE(rig->skeleton().FindMorph("blink"));
  // The dwarf's head is 1.45 times as large, on a shorter neck.
  const auto hat = std::ranges::find(rig->info.sockets, "hat", &Socket::name);
  EXPECT_NEAR(hat->offset.translation.y, 0.2 * 1.45, 0.005);
  // The mannequin's clips hide its sword by scaling it to 0.01, so that scale must be retargeted too.
  EXPECT_NEAR(glm::length(Matrix("sword", 0.4, "SwordSwing")[1]), 1, 0.01);
  EXPECT_NEAR(glm::length(Matrix("sword", 0.4, "Walk")[1]), 0.01, 0.001);
}

}  // namespace
}  // namespace posecast::test
