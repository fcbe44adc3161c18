// Putting a rig together: more files, cuts, loops, travel, units and axes.
#include <fmt/core.h>

#include "support/graphs/puppet.h"
#include "support/models/fbx_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

// An FBX model with hips 1 m up, a spine 0.5 m above those, and a head 0.2 m above that.
struct Torso {
  explicit Torso(const std::string& prefix = "", double unit = 1, double neck = 0.2) {
    file.settings = fmt::format("UnitScaleFactor={}; TimeMode=10", 100 * unit);
    const auto up = [&](double metres) { return fmt::format("Lcl Translation=0,{},0", metres / unit); };
    hips = file.Bone(prefix + "hips", 0, up(1));
    spine = file.Bone(prefix + "spine", hips, up(0.5));
    file.Bone(prefix + "head", spine, up(neck));
  }

  // The spine leans a quarter to the right in a second.
  Torso& Lean(const std::string& take) {
    file.Take(take, 0, 1);
    file.Animate(spine, "Lcl Rotation", "Z", {{0, 0}, {1, 90}});
    return *this;
  }

  FbxWriter file;
  int hips;
  int spine;
};

class Assembly : public ImportFixture {
 protected:
  Assembly() { folder.Write("hero.fbx", Torso().file.Text()); }

  std::string Rig(const std::string& members, const std::string& model = "hero.fbx") {
    return LoadFile("hero.rig.json", fmt::format(R"({{"model": "{}", {}}})", model, members), true);
  }

  // Writes a walk of 4 s at 25 Hz, in which the hips go along z at 1 m/s, and the tail along x.
  void WriteWalk() const {
    Torso torso;
    torso.file.Take("all", 0, 4);
    torso.file.Animate(torso.hips, "Lcl Translation", "Z", {{0, 0}, {4, 4}});
    torso.file.Animate(torso.file.Bone("tail", torso.hips), "Lcl Translation", "X", {{0, 0}, {4, 4}});
    folder.Write("hero.fbx", torso.file.Text());
  }
};

TEST_F(Assembly, ClipsComeFromFilesByPatternWhateverTheirNamespacesAndUnits) {
  Torso mixamo("mixamorig:", 0.01);
  mixamo.file.Take("Take 001", 0, 3);
  folder.Write("anims/Lean Right.FBX", mixamo.Lean("mixamo.com").file.Binary(7700));
  folder.Write("anims/more/hero@bow.fbx", Torso("a:b:").Lean("Armature|Action.001").file.Text());
  folder.Write("anims/more/named.fbx", Torso().Lean("Nod").file.Text());
  folder.Write("anims/._Lean Right.fbx", "left by macOS");
  folder.Write("anims/mocap.bvh",
               "HIERARCHY ROOT hips\n{ OFFSET 0 100 0 JOINT spine\n{ OFFSET 0 50 0 CHANNELS 1 Zrotation JOINT head\n"
               "{ OFFSET 0 20 0 } } } MOTION Frames: 2 Frame Time: 1\n0\n90\n");
  ASSERT_EQ(Rig(R"("animations": ["anims\\**\\*.fbx", "anims/*", "*.fbx"])"), "");
  EXPECT_THAT(ClipNames(), ElementsAre("Lean Right", "bow", "Nod", "mocap"));
  for (const std::string& clip : ClipNames()) EXPECT_THAT(Place("head", 1, clip), IsAt(-0.2, 1.5, 0)) << clip;
  EXPECT_THAT(Rig(R"("animations": "anim/*.fbx")"), HasSubstr("error: no model file matches 'anim/*.fbx'"));

  folder.Write("odd/pé.fbx", Torso().Lean("Nod").file.Text());
  ASSERT_EQ(Rig(R"("animations": "odd/p?.fbx")"), "");
  EXPECT_THAT(ClipNames(), ElementsAre("Nod"));
  EXPECT_THAT(Rig(R"("animations": "odd/p??.fbx")"), HasSubstr("no model file matches"));
}

TEST_F(Assembly, WhatMovesAboveAnotherFilesRootIsKept) {
  FbxWriter file;
  const int mover = file.Add("Model", "Reference", "Null", 0, "Lcl Rotation=-90,0,0");
  file.Bone("head",
            file.Bone("spine", file.Bone("hips", mover, "Lcl Translation=0,0,1; Lcl Rotation=90,0,0"),
                      "Lcl Translation=0,0.5,0"),
            "Lcl Translation=0,0.2,0");
  file.Take("slide", 0, 1);
  file.Animate(mover, "Lcl Translation", "X", {{0, 0}, {1, 2}});
  folder.Write("slide.fbx", file.Text());
  ASSERT_EQ(Rig(R"("animations": "slide.fbx")"), "");
  EXPECT_THAT(Place("head", 0.5), IsAt(1, 1.7, 0));
}

TEST_F(Assembly, StrayChannelsAndTakenNamesAreReported) {
  Torso tailed;
  tailed.Lean("Lean").file.Animate(tailed.file.Bone("tail", tailed.hips), "Lcl Rotation", "X", {{0, 5}});
  folder.Write("a.fbx", tailed.file.Text());
  EXPECT_THAT(Rig(R"("animations": "a.fbx")"), HasSubstr("warning: a.fbx: the channels of 'tail' match no joint"));
  folder.Write("a.fbx", Torso().Lean("Lean").file.Text());
  folder.Write("b.fbx", Torso().Lean("Lean").file.Text());
  EXPECT_THAT(Rig(R"("animations": "?.fbx")"), HasSubstr("there is a clip 'Lean' already, so this one is 'b.Lean'"));
}

TEST_F(Assembly, AJointOfAnotherNameIsReportedThoughThoseBelowItMatch) {
  folder.Write("a.bvh",
               "HIERARCHY ROOT hip\n{ OFFSET 0 1 0 CHANNELS 1 Zrotation JOINT spine\n{ OFFSET 0 0.5 0 JOINT head\n"
               "{ OFFSET 0 0.2 0 } } } MOTION Frames: 2 Frame Time: 1\n0\n90\n");
  EXPECT_THAT(Rig(R"("animations": "a.bvh")"), HasSubstr("the channels of 'hip' match no joint"));
}

TEST_F(Assembly, AStretchedJointIsNoChangeOfUnit) {
  FbxWriter file;
  const int spine = file.Bone("spine", file.Bone("hips", 0, "Lcl Translation=0,1,0; Lcl Scaling=1.3,1,1"),
                              "Lcl Translation=0,0.5,0; InheritType=1");
  file.Bone("head", spine, "Lcl Translation=0,0.2,0; InheritType=1");
  file.Take("nod", 0, 1);
  file.Animate(spine, "Lcl Rotation", "X", {{0, 0}, {1, 90}});
  folder.Write("a.fbx", file.Text());
  ASSERT_EQ(Rig(R"("animations": "a.fbx")"), "");
  EXPECT_THAT(Place("head", 1), IsAt(0, 1.5, 0.2));
}

TEST_F(Assembly, AModelThatItsPatternMatchesIsNamedLikeTheOthers) {
  folder.Write("anims/Idle.fbx", Torso().Lean("mixamo.com").file.Text());
  folder.Write("anims/Walk.fbx", Torso().Lean("mixamo.com").file.Text());
  ASSERT_EQ(Rig(R"("animations": "anims/*")", "anims/Idle.fbx"), "");
  EXPECT_THAT(ClipNames(), ElementsAre("Idle", "Walk"));
}

TEST_F(Assembly, ADifferentSkeletonIsRetargetedIfItsNamesMatch) {
  const auto add = [&](FbxWriter file) {
    file.Take("take", 0, 1);
    file.Animate(1, "Lcl Rotation", "X", {{0, 5}});
    folder.Write("other.fbx", file.Text());
    return Rig(R"("animations": "other.fbx")");
  };
  EXPECT_THAT(add(Torso("b_").file),
              HasSubstr("error: other.fbx: its clips cannot be retargeted: the model is not a humanoid"));

  // One has a longer neck, one has its head under its hips, and one has its bones along X.
  FbxWriter flat;
  flat.Bone("spine", flat.Bone("hips", 0));
  flat.Bone("head", 1);
  FbxWriter along_x;
  along_x.Bone("head", along_x.Bone("spine", along_x.Bone("hips", 0), "Lcl Translation=0.5,0,0"),
               "Lcl Translation=0.2,0,0");
  for (const FbxWriter& file : {Torso("", 1, 0.4).file, flat, along_x}) {
    ASSERT_EQ(add(file), "");
    EXPECT_THAT(rig->retargetings, SizeIs(1));
    EXPECT_NEAR(glm::distance(Place("spine"), Place("head")), 0.2, 1e-4);
  }
}

TEST_F(Assembly, ClipsAreCutAndRenamedAndTheirEventsMayBeInFrames) {
  WriteWalk();
  ASSERT_EQ(Rig(R"("clips": {"second": {"from": "all", "start": 1, "end": 2}, "whole": {"from": "all"},
      "last": {"from": "all", "start_frame": 75, "tracks": [{"events": [{"frame": 5, "end_frame": 25, "cue": "x"}]}]}})"),
            "");
  EXPECT_THAT(ClipNames(), ElementsAre("last", "second", "whole"));
  EXPECT_EQ(rig->FindClip("second")->duration(), 1);
  EXPECT_THAT(Place("hips", 0.5, "second"), IsAt(0, 1, 1.5));
  EXPECT_THAT(Place("hips", 0, "last"), IsAt(0, 1, 3));
  EXPECT_EQ(rig->FindClip("last")->events.at(0).time, 0.2);
  EXPECT_EQ(rig->FindClip("last")->events.at(0).end, 1);

  EXPECT_THAT(Rig(R"("clips": {"a": {"from": "al"}})"), HasSubstr("did you mean 'all'"));
  EXPECT_THAT(Rig(R"("clips": {"all": {"start": 3, "end": 5}})"), HasSubstr("3 to 5 s is no part of clip 'all'"));
  EXPECT_THAT(Rig(R"("clips": {"all": {"end_frame": 101}})"), HasSubstr("frames 0 to 100 at 25"));
  const std::string framed = R"("clips": {"A": {"tracks": [{"events": [{"frame": 6, "cue": "x"}]}]}})";
  EXPECT_THAT(PuppetFolder(R"("pose": "A")", framed).Problems(), HasSubstr("give the rig a 'frame_rate'"));
  EXPECT_EQ(PuppetFolder(R"("pose": "A")", framed + R"(, "frame_rate": 24)").Problems(), "");
}

TEST_F(Assembly, ANumberOutOfRangeIsToldBothEndsOfTheRange) {
  const auto problems = [](const std::string& members) { return PuppetFolder(R"("pose": "A")", members).Problems(); };
  EXPECT_THAT(problems(R"("frame_rate": 0.0001)"), HasSubstr("'frame_rate' must be from 0.001 to 10,000"));
  EXPECT_THAT(problems(R"("clips": {"A": {"ground_speed": 2e9}})"), HasSubstr("must be from 0 to 1e+09 metres"));
  EXPECT_THAT(problems(R"("hitboxes": {"big": {"joint": "hips", "radius": 2e9}})"),
              HasSubstr("'radius' must be from 0 to 1e+09"));
}

TEST_F(Assembly, AClosedLoopEndsInItsFirstPoseAndStillTravels) {
  WriteWalk();
  ASSERT_EQ(Rig(R"("clips": {"all": {"end": 1, "close_loop": 0.4, "root_motion": true}})"), "");
  EXPECT_THAT(Place("tail", 0.6), IsWithin(5e-4, glm::dvec3(0.6, 1, 0)));
  EXPECT_THAT(Place("tail", 0.8), IsWithin(5e-4, glm::dvec3(0.3, 1, 0)));
  EXPECT_THAT(Place("tail", 1), IsAt(0, 1, 0));
  EXPECT_NEAR(rig->clips[0].root.Between(0, 1).z, 1, 1e-6);
}

TEST_F(Assembly, ASteadyRootMayTurnMoreThanHalfWayRound) {
  Torso torso;
  torso.file.Take("spin", 0, 1);
  torso.file.Animate(torso.hips, "Lcl Rotation", "Y", {{0, 0}, {1, 200}});
  folder.Write("hero.fbx", torso.file.Text());
  ASSERT_EQ(Rig(R"("clips": {"spin": {"root_motion": true, "steady_root": true}})"), "");
  EXPECT_NEAR(rig->clips[0].root.Between(0, 0.5).turn, glm::radians(100.0), 1e-4);
}

TEST_F(Assembly, ASteadyRootTakesTheTravelAndLeavesTheSway) {
  Torso torso;
  torso.file.Take("walk", 0, 1);
  torso.file.Animate(torso.hips, "Lcl Translation", "Z", {{0, 0}, {0.5, 0.8}, {1, 2}});
  torso.file.Animate(torso.hips, "Lcl Rotation", "Y", {{0, 0}, {0.5, 10}, {1, 0}});
  folder.Write("hero.fbx", torso.file.Text());
  ASSERT_EQ(Rig(R"("clips": {"walk": {"root_motion": true, "steady_root": true}})"), "");
  EXPECT_NEAR(rig->clips[0].root.Between(0, 0.5).z, 1, 1e-6);
  EXPECT_NEAR(rig->clips[0].root.Between(0, 0.5).turn, 0, 1e-6);
  EXPECT_THAT(Place("hips", 0.5), IsAt(0, 1, -0.2));
  EXPECT_THAT(Decompose(Matrix("hips", 0.5)).rotation, IsTurn(10, kY));
}

TEST_F(Assembly, ScaleAxesAndHandednessApplyToSkeletonMeshAndClips) {
  Torso torso;
  const int node = torso.file.Add("Model", "badge", "Mesh", torso.spine);
  torso.file.Add("Geometry", "", "Mesh", node, "",
                 FbxArray("Vertices", {1, 2, 3, 2, 2, 3, 1, 3, 3}) + FbxArray("PolygonVertexIndex", {0, 1, -3}));
  folder.Write("hero.fbx", torso.Lean("lean").file.Text());
  // At the clip's end, the badge's first corner is at (-2, 2.5, 3), and the badge faces +z.
  for (const auto& [settings, corner, facing] :
       {std::tuple(R"("scale": 0.5)", glm::dvec3(-1, 1.25, 1.5), kZ),
        {R"("up": "Z")", {-2, 3, -2.5}, kY},
        {R"("forward": "-z")", {2, 2.5, -3}, -kZ},
        {R"("handedness": "left")", {2, 2.5, 3}, kZ},
        {R"("up": "+z", "forward": "+x", "handedness": "left")", {-2.5, 3, -2}, kY}}) {
    ASSERT_EQ(Rig(settings), "");
    const MeshPart& part = rig->mesh.parts.at(0);
    const auto at = [&](size_t i) { return Skinned(part.vertices[part.indices[i]], 1); };
    EXPECT_THAT(at(0), IsWithin(1e-3, corner)) << settings;
    EXPECT_THAT(glm::normalize(glm::cross(at(1) - at(0), at(2) - at(0))), IsWithin(1e-3, facing)) << settings;
    EXPECT_NEAR(glm::determinant(Matrix("head", 1)), 1, 1e-4) << settings;
  }
  EXPECT_THAT(Rig(R"("up": "north")"), HasSubstr("one of +x"));
  EXPECT_THAT(Rig(R"("up": "z", "forward": "-z")"), HasSubstr("different axes"));
}

TEST_F(Assembly, CheckWarnsOfACharacterThatLooksHugeOrLiesDown) {
  const auto write = [&](const std::string& armature) {
    FbxWriter file;
    const int hips = file.Bone("Hips", file.Add("Model", "Armature", "Null", 0, armature), "Lcl Translation=0,1,0");
    file.Bone("Head", hips, "Lcl Translation=0,0.6,0");
    file.Bone("LeftToe", file.Bone("LeftFoot", hips, "Lcl Translation=0.1,-0.9,0"), "Lcl Translation=0,0,0.15");
    file.Bone("RightFoot", hips, "Lcl Translation=-0.1,-0.9,0");
    folder.Write("hero.fbx", file.Text());
  };
  write("");
  EXPECT_EQ(Rig(""), "");
  write("Lcl Scaling=100,100,100");
  EXPECT_THAT(Rig(""), HasSubstr(R"(looks 100 times too large; give its rig "scale": 0.01)"));
  EXPECT_EQ(Rig(R"("scale": 1)"), "");
  write("Lcl Rotation=90,0,0");
  EXPECT_THAT(Rig(""), HasSubstr(R"(lies on its side, with its head towards +z; give its rig "up": "+z")"));
  EXPECT_EQ(Rig(R"("up": "+z")"), "");
  EXPECT_THAT(Place("LeftFoot"), IsAt(0.1, 0.1, 0));
  write("Lcl Rotation=0,180,0");
  EXPECT_THAT(Rig(""), HasSubstr(R"("forward": "-z")"));
  write("");
  EXPECT_THAT(Rig(R"("scale": 0.01)"), HasSubstr(R"(too small; give its rig "scale": 1)"));
  EXPECT_EQ(Rig(R"("scale": 20)"), "");
  EXPECT_THAT(Rig(R"("up": "+z")"), HasSubstr("'up' looks wrong"));
}

// Returns the BVH of a person who rests facing +X or +Z, with the left knee well ahead. Its one frame turns the body
// about X by `degrees`.
std::string Walker(bool has_names, bool faces_x, int degrees) {
  int count = 0;
  const auto joint = [&](const std::string& name, double left, double up, double ahead, const std::string& below = "") {
    return fmt::format("JOINT {}\n{{ OFFSET {} {} {} {} }} ", has_names ? name : 'j' + std::to_string(++count),
                       faces_x ? ahead : left, up, faces_x ? -left : ahead, below);
  };
  const auto leg = [&](const std::string& side, double sign) {
    return joint(side + "Thigh", 0.1 * sign, 0, 0,
                 joint(side + "Knee", 0, -0.45, 0.2 * sign,
                       joint(side + "Foot", 0, -0.45, -0.2 * sign, joint(side + "Toe", 0, -0.05, 0.15))));
  };
  return fmt::format(
      "HIERARCHY ROOT base\n{{ OFFSET 0 1 0 CHANNELS 1 Xrotation {}{}{}}} MOTION Frames: 1 Frame Time: 1\n{}\n",
      leg("Left", 1), leg("Right", -1), joint("Head", 0, 0.6, 0), degrees);
}

TEST_F(Assembly, TheWayThatItFacesIsToldByItsThighsOrToes) {
  for (const bool has_names : {true, false}) {
    EXPECT_EQ(LoadFile("a.bvh", Walker(has_names, false, 0), true), "");
    EXPECT_THAT(LoadFile("a.bvh", Walker(has_names, true, 0), true), HasSubstr(R"("forward": "+x")"));
  }
}

TEST_F(Assembly, CheckWarnsOfAClipThatLiesDownThoughItsSkeletonStands) {
  // By itself the clip may be a swimmer's, since the body lies level at the height of its hips.
  EXPECT_EQ(LoadFile("wave.bvh", Walker(true, false, 90), true), "");
  folder.Write("swimming.bvh", Walker(true, false, 90));
  folder.Write("stand.bvh", Walker(true, false, 0));
  EXPECT_EQ(Rig(R"("animations": "swimming.bvh")", "stand.bvh"), "");
  EXPECT_THAT(Rig(R"("animations": "wave.bvh")", "stand.bvh"), HasSubstr("throughout clip 'wave'"));
}

}  // namespace
}  // namespace posecast::test
