// Clips of one skeleton on another: which joints are matched, and how the result moves.
#include <numbers>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "posecast/import/loader.h"
#include "support/models/bodies.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

using testing::Contains;
using testing::Pair;
using Channels = std::vector<FigureWriter::Channel>;

// The channels of a pose in which the left arm points ahead, with its forearm straight up.
Channels RaisedArm() {
  return {{"upper_arm_l", {}, [](double) { return Turn(-90, kY); }},
          {"forearm_l", {}, [](double) { return Turn(90, kZ); }}};
}

class Retargeted : public ImportFixture {
 protected:
  // Imports `target` with the clip "clip", which is `source` moved by `channels`. Returns the first finding.
  std::string Load(const FigureWriter& target, const Channels& channels, FigureWriter source = FigureWriter::Person(),
                   const std::string& members = "") {
    source.AddClip("clip", 1, channels);
    folder.Write("clip.gltf", source.Gltf());
    folder.Write("target.gltf", target.Gltf());
    return LoadFile("a.rig.json", R"({"model": "target.gltf", "animations": ["clip.gltf"])" + members + "}",
                    /*gives_advice=*/true);
  }

  glm::vec3 Direction(const std::string& from, const std::string& to, double time = 0.5) const {
    return glm::normalize(Place(to, time) - Place(from, time));
  }
};

// The names that one tool gives to the joints of FigureWriter's person.
struct NamingScheme {
  std::string left;
  std::string right;
  std::vector<std::string> names;
};

std::map<std::string, std::string> NamesIn(const NamingScheme& scheme) {
  std::map<std::string, std::string> names;
  for (const char* own :
       {"hips", "spine", "chest", "neck", "head", "upper_arm", "forearm", "hand", "thigh", "shin", "foot", "toe"})
    names.emplace(own, scheme.names[names.size()]);
  return names;
}

TEST_F(Retargeted, KnowsTheUsualNamingSchemes) {
  // clang-format off
  const std::vector<NamingScheme> schemes = {
      {"Left", "Right", {"mixamorig:Hips", "mixamorig:Spine", "mixamorig:Spine2", "mixamorig:Neck", "mixamorig:Head",
                         "mixamorig:%Arm", "mixamorig:%ForeArm", "mixamorig:%Hand", "mixamorig:%UpLeg", "mixamorig:%Leg",
                         "mixamorig:%Foot", "mixamorig:%ToeBase"}},
      {"l", "r", {"pelvis", "spine_01", "spine_03", "neck_01", "head", "upperarm_%", "lowerarm_%", "hand_%", "thigh_%",
                  "calf_%", "foot_%", "ball_%"}},
      {"L", "R", {"DEF-hips", "DEF-spine.001", "DEF-spine.003", "DEF-neck", "DEF-head", "DEF-upper_arm.%",
                  "DEF-forearm.%", "DEF-hand.%", "DEF-thigh.%", "DEF-shin.%", "DEF-foot.%", "DEF-toe.%"}},
      {"L", "R", {"J_Bip_C_Hips", "J_Bip_C_Spine", "J_Bip_C_Chest", "J_Bip_C_Neck", "J_Bip_C_Head", "J_Bip_%_UpperArm",
                  "J_Bip_%_LowerArm", "J_Bip_%_Hand", "J_Bip_%_UpperLeg", "J_Bip_%_LowerLeg", "J_Bip_%_Foot",
                  "J_Bip_%_ToeBase"}},
      {"l", "r", {"root", "lowerback", "thorax", "lowerneck", "head", "%humerus", "%radius", "%wrist", "%femur",
                  "%tibia", "%foot", "%toes"}},
      {"L", "R", {"Bip01 Pelvis", "Bip01 Spine", "Bip01 Spine1", "Bip01 Neck", "Bip01 Head", "Bip01 % UpperArm",
                  "Bip01 % Forearm", "Bip01 % Hand", "Bip01 % Thigh", "Bip01 % Calf", "Bip01 % Foot", "Bip01 % Toe0"}},
      {"l", "r", {"hips", "spine", "chest", "neck", "head", "upperarm.%", "lowerarm.%", "wrist.%", "upperleg.%",
                  "lowerleg.%", "foot.%", "toes.%"}}};
  // clang-format on
  for (const NamingScheme& scheme : schemes) {
    SCOPED_TRACE(absl::StrJoin(scheme.names, " "));
    FigureWriter target = PersonOfBuild(0.8f, 1.1f);
    RenameBones(target, NamesIn(scheme), scheme.left, scheme.right);
    ASSERT_EQ(Load(target, RaisedArm()), "");
    ASSERT_THAT(rig->retargetings, SizeIs(1));
    EXPECT_EQ(rig->retargetings[0].method, Retargeting::Method::kHumanoidNames);
    for (size_t i = 0; i < target.bones.size(); ++i)
      EXPECT_THAT(rig->retargetings[0].joints,
                  Contains(Pair(target.bones[i].name, FigureWriter::Person().bones[i].name)));
  }
}

TEST_F(Retargeted, FallsBackOnTheShapeAndSaysThatItWasUnsure) {
  FigureWriter target = PersonOfBuild(1.2f, 1);
  RenameBones(target, NamesIn({"1", "2", {"a", "b", "c", "d", "e", "f%", "g%", "h%", "i%", "j%", "k%", "m%"}}), "1",
              "2");
  EXPECT_THAT(Load(target, RaisedArm()), testing::AllOf(HasSubstr("warning"), HasSubstr("shape")));
  EXPECT_THAT(Direction("f1", "g1"), IsWithin(0.01, kZ));
  EXPECT_THAT(Direction("f2", "g2"), IsWithin(0.01, -kX));

  EXPECT_EQ(Load(target, RaisedArm(), FigureWriter::Person(),
                 R"(, "retarget": [{"files": "clip.gltf", "joints": {"e": "head"}}])"),
            "");
}

TEST_F(Retargeted, LimbsPointAsTheSourcesDoWhateverTheRestPoseAxesAndSize) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    SCOPED_TRACE(seed);
    // The target rests in an A-pose, and the source is in centimetres.
    FigureWriter target = PersonOfBuild(0.7f, 1.2f);
    for (const char* bone : {"forearm_l", "hand_l"})
      target[bone].offset = Turn(-45, kZ) * glm::dvec3(target[bone].offset);
    for (const char* bone : {"forearm_r", "hand_r"})
      target[bone].offset = Turn(45, kZ) * glm::dvec3(target[bone].offset);
    FigureWriter source = PersonOfBuild(100, 100);
    Channels channels = RaisedArm();
    Channels none;
    ScrambleAxes(target, none, seed);
    ScrambleAxes(source, channels, seed + 100);
    ASSERT_EQ(Load(target, channels, source), "");
    EXPECT_THAT(Direction("upper_arm_l", "forearm_l"), IsWithin(0.01, kZ));
    EXPECT_THAT(Direction("forearm_l", "hand_l"), IsWithin(0.01, kY));
    EXPECT_THAT(Direction("upper_arm_r", "hand_r"), IsWithin(0.01, -kX));
    EXPECT_NEAR(glm::distance(Place("forearm_l", 0.5), Place("hand_l", 0.5)), 0.26 * 1.2, 1e-3);
    EXPECT_NEAR(Place("foot_l", 0.5).y, 0.06 * 1.2, 0.005);
  }
}

TEST_F(Retargeted, ASourceThatFacesAnotherWayIsTurnedRound) {
  FigureWriter source = FigureWriter::Person();
  source["hips"].rotation = Turn(180, kY);
  ASSERT_EQ(Load(PersonOfBuild(0.8f, 1), RaisedArm(), source), "");
  EXPECT_THAT(Direction("upper_arm_l", "forearm_l"), IsWithin(0.01, kZ));
  EXPECT_GT(Place("upper_arm_l", 0.5).x, 0);
}

TEST_F(Retargeted, PlantedFeetStayStillAndTheStrideScalesWithTheLegs) {
  for (const float legs : {0.55f, 1.4f}) {
    SCOPED_TRACE(legs);
    ASSERT_EQ(Load(PersonOfBuild(legs, 1), PlantedWalk()), "");
    EXPECT_NEAR(Place("hips", 1).z - Place("hips", 0).z, legs, 0.06 * legs);
    for (const auto& [foot, start] : {std::pair("foot_l", 0.0), {"foot_r", 0.5}}) {
      for (int key = 0; key <= 15; ++key) {
        EXPECT_THAT(Place(foot, start + key / 30.0), IsWithin(0.01 * legs, Place(foot, start))) << foot << key;
        EXPECT_NEAR(Place(foot, start + key / 30.0).y, 0.06, 0.005) << foot << key;
      }
    }
    EXPECT_NEAR(glm::distance(Place("thigh_l", 0.7), Place("shin_l", 0.7)), 0.42 * legs, 1e-3);
  }
}

TEST_F(Retargeted, ALongFootThatTwistsOnTheGroundSweepsNoFurtherThanTheSources) {
  FigureWriter clown = PersonOfBuild(0.9f, 1);
  clown["toe_l"].offset.z = clown["toe_r"].offset.z = 0.3f;
  ASSERT_EQ(Load(clown, {{"foot_l", {}, [](double u) { return Turn(15 * std::sin(std::numbers::pi * u), kY); }}}), "");
  // The source's toes are 0.14 m from its ankle, and the clown's legs are 0.9 times as long.
  const double allowed = 0.9 * 0.14 * glm::radians(15.0) + 0.01;
  EXPECT_LT(glm::distance(Place("toe_l", 0.5), Place("toe_l", 0)), allowed);
  EXPECT_LT(glm::distance(Place("foot_l", 0.5), Place("foot_l", 0)), 0.01);
}

TEST_F(Retargeted, ExtraSpineAndTwistJointsShareTheMotion) {
  FigureWriter target = FigureWriter::Person();
  target["chest"] = {"chest", "spine2", {0, 0.1, 0}};
  target.bones.insert(target.bones.begin() + 2, {"spine2", "spine", {0, 0.1, 0}});
  target.bones.push_back({"forearm_twist_l", "forearm_l", {0.13, 0, 0}});
  target["head"].offset.y = 0.15f;
  ASSERT_EQ(Load(target,
                 {{"spine", {}, [](double) { return Turn(20, kY); }},
                  {"chest", {}, [](double) { return Turn(40, kY); }},
                  {"hand_l", {}, [](double) { return Turn(80, kX); }}},
                 FigureWriter::Person(), R"(, "retarget": [{"files": "clip.gltf"}])"),
            "");
  const auto yaw_of = [&](const std::string& joint) {
    return glm::degrees(std::atan2(Matrix(joint, 0.5)[2].x, Matrix(joint, 0.5)[2].z));
  };
  EXPECT_NEAR(yaw_of("chest"), 60, 0.5);
  EXPECT_GT(yaw_of("spine2"), yaw_of("spine") + 5);
  EXPECT_LT(yaw_of("spine2"), yaw_of("chest") - 5);
  // The twist joint is halfway along the forearm, so it takes half of the hand's twist.
  const glm::mat4 twist = glm::inverse(Matrix("forearm_l", 0.5)) * Matrix("forearm_twist_l", 0.5);
  EXPECT_NEAR(glm::degrees(std::atan2(twist[1].z, twist[1].y)), 40, 2);
}

TEST_F(Retargeted, HandsThatTouchAreKeptTogetherOnRequest) {
  FigureWriter broad = PersonOfBuild(0.9f, 1);
  broad["upper_arm_l"].offset.x = 0.35f;
  broad["upper_arm_r"].offset.x = -0.35f;
  const auto gap = [&] { return glm::distance(Place("hand_l", 0.5), Place("hand_r", 0.5)); };
  ASSERT_EQ(Load(broad, Clasp()), "");
  EXPECT_NEAR(gap(), 0.36, 0.01);
  ASSERT_EQ(
      Load(broad, Clasp(), FigureWriter::Person(), R"(, "retarget": [{"files": "clip.gltf", "hands_together": true}])"),
      "");
  EXPECT_NEAR(gap(), 0.06, 0.02);
}

// Returns a chain of four joints along +Z, which are called `prefix` and a number.
FigureWriter Worm(const std::string& prefix, float bone) {
  FigureWriter worm;
  for (int i = 0; i < 4; ++i)
    worm.bones.push_back(
        {prefix + std::to_string(i), i > 0 ? prefix + std::to_string(i - 1) : "", {0, 0, i > 0 ? bone : 0}});
  return worm;
}

TEST_F(Retargeted, AJointMapServesOtherCreatures) {
  const Channels bend = {{"a1", {}, [](double) { return Turn(90, kY); }}};
  ASSERT_EQ(Load(Worm("b", 2), bend, Worm("a", 1),
                 R"(, "retarget": [{"files": "clip.gltf", "joints": {"b0": "a0", "b1": "a1", "b2": "a2"}}])"),
            "");
  EXPECT_THAT(Place("b3", 0.5), IsWithin(0.002, glm::dvec3(4, 0, 2)));
  EXPECT_THAT(rig->retargetings[0].unused, ElementsAre("a3"));
  EXPECT_THAT(rig->retargetings[0].unmoved, ElementsAre("b3"));

  EXPECT_THAT(
      Load(Worm("b", 2), bend, Worm("a", 1), R"(, "retarget": [{"files": "clip.gltf", "joints": {"b0": "a9"}}])"),
      HasSubstr("'a9'"));
}

TEST_F(Retargeted, WhatCannotBeMappedIsRefusedOnceWithTheReason) {
  FigureWriter worm = Worm("a", 1);
  worm.AddClip("wriggle", 1, {{"a1", {}, [](double u) { return Turn(90 * u, kY); }}});
  for (const char* file : {"w1.gltf", "w2.gltf", "w3.gltf"}) folder.Write(file, worm.Gltf());
  folder.Write("target.gltf", FigureWriter::Person().Gltf());
  Diagnostics diagnostics;
  EXPECT_EQ(Loader().LoadRig(folder.Write("a.rig.json", R"({"model": "target.gltf", "animations": ["w*.gltf"]})"),
                             diagnostics),
            nullptr);
  EXPECT_THAT(diagnostics.lines(), ElementsAre(testing::AllOf(HasSubstr("humanoid"), HasSubstr("retarget"))));
}

TEST_F(Retargeted, AClipOfTheSameSkeletonIsTakenAsItIs) {
  ASSERT_EQ(Load(FigureWriter::Person(), PlantedWalk()), "");
  EXPECT_THAT(rig->retargetings, IsEmpty());
  EXPECT_THAT(Place("hips", 0.5), IsWithin(5e-4, glm::dvec3(0, 0.88, 0.5)));
}

}  // namespace
}  // namespace posecast::test
