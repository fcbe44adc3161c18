// Reading FBX files: their transforms, curves, takes and meshes.
#include <random>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <glm/gtx/transform.hpp>

#include "support/models/fbx_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

using Keys = std::vector<FbxWriter::Key>;

auto IsNear(double x, double y, double z) { return IsWithin(5e-4, glm::dvec3(x, y, z)); }

class Fbx : public ImportFixture {
 protected:
  // Loads the file as text and in both binary layouts, and expects the same rig from all three.
  void Load() {
    std::set<uint64_t> versions;
    for (const std::string& bytes : {file.Binary(7400), file.Binary(7700), file.Text()}) {
      ASSERT_EQ(LoadFile("model.fbx", bytes), "");
      versions.insert(rig->assets ^ rig->info.id);
    }
    EXPECT_THAT(versions, SizeIs(1));
  }

  // Returns a bone's x at each of the times, when it has those keys in a take of 4 s.
  std::vector<double> Sampled(const Keys& keys, std::vector<double> times, const std::string& body = "") {
    file = {};
    file.Take("take", 0, 4);
    file.Animate(file.Bone("bone", 0), "Lcl Translation", "X", keys, body);
    Load();
    for (double& time : times) time = Place("bone", time).x;
    return times;
  }

  static auto Are(const std::vector<double>& values) { return testing::Pointwise(testing::DoubleNear(5e-4), values); }

  FbxWriter file;
};

TEST_F(Fbx, UnitsAndAxesBecomeMetresWithYUpAndJointsKeepTheirOwnAxes) {
  file.settings = "UnitScaleFactor=2.54; UpAxis=2; FrontAxis=1; FrontAxisSign=-1; CoordAxis=0";
  file.Bone("tip", file.Bone("base", 0, "Lcl Translation=0,-100,0"), "Lcl Translation=10,0,50");
  Load();
  EXPECT_THAT(Place("tip"), IsAt(0.254, 1.27, 2.54));
  EXPECT_THAT(glm::vec3(Matrix("tip")[2]), IsAt(0, 1, 0));
}

TEST_F(Fbx, AnArmaturesScaleIsNotLeftInTheJoints) {
  file.settings = "UnitScaleFactor=1";
  file.Bone("tip", file.Bone("base", file.Add("Model", "Armature", "Null", 0, "Lcl Scaling=100,100,100")),
            "Lcl Translation=0,2,0");
  file.Add("Model", "Camera", "Camera", 0);
  Load();
  EXPECT_THAT(VisibleJoints(), ElementsAre("base", "tip"));
  EXPECT_THAT(glm::vec3(Matrix("tip") * glm::vec4(1, 0, 0, 1)), IsAt(1, 2, 0));
}

TEST_F(Fbx, EveryPartOfATransformAppliesInEveryRotationOrder) {
  const auto turned = [](const glm::dvec3& degrees, const std::string& order) {
    glm::dmat4 matrix(1.0);
    for (const char axis : order)
      matrix = glm::mat4_cast(Turn(degrees[axis - 'X'], glm::dmat3(1.0)[axis - 'X'])) * matrix;
    return matrix;
  };
  const auto moved = [](double x, double y, double z) { return glm::translate(glm::dvec3(x, y, z)); };
  int number = 0;
  for (const std::string order : {"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"}) {
    file = {};
    file.Bone(
        "tip",
        file.Bone(
            "base", 0,
            fmt::format(
                "RotationOrder={}; RotationActive=1; Lcl Translation=1,2,3; Lcl Rotation=20,30,40; Lcl Scaling=2,3,4; "
                "PreRotation=5,10,15; PostRotation=25,35,45; RotationOffset=0.1,0,0; RotationPivot=0,0.2,0; "
                "ScalingOffset=0,0,0.3; ScalingPivot=0.4,0.5,0",
                number++)),
        "Lcl Translation=1,1,1");
    Load();
    const glm::dmat4 expected = moved(1, 2, 3) * moved(0.1, 0, 0) * moved(0, 0.2, 0) * turned({5, 10, 15}, "XYZ") *
                                turned({20, 30, 40}, order) * glm::inverse(turned({25, 35, 45}, "XYZ")) *
                                moved(0, -0.2, 0) * moved(0, 0, 0.3) * moved(0.4, 0.5, 0) *
                                glm::scale(glm::dvec3(2, 3, 4)) * moved(-0.4, -0.5, 0);
    EXPECT_THAT(Place("tip"), IsWithin(1e-4, expected * glm::dvec4(1.0))) << order;
  }
}

TEST_F(Fbx, PreRotationCountsOnlyWhileRotationIsActive) {
  file.Bone("tip", file.Bone("base", 0, "RotationActive=0; PreRotation=0,0,90"), "Lcl Translation=1,0,0");
  Load();
  EXPECT_THAT(Place("tip"), IsAt(1, 0, 0));
}

TEST_F(Fbx, AParentsScaleIsInheritedInEachOfThreeWays) {
  // The base is scaled to 3 times its length in x. The middle joint is turned so that its x points along y.
  for (const auto& [inheritance, tip] : {std::pair(0, glm::dvec3(2, 3, 0)), {1, {0, 1, 0}}, {2, {2, 1, 0}}}) {
    file = {};
    const int base = file.Bone("base", 0);
    file.Bone("tip",
              file.Bone("middle", base,
                        fmt::format("InheritType={}; Lcl Translation=1,0,0; Lcl Rotation=0,0,90", inheritance)),
              "Lcl Translation=1,1,0");
    file.Take("stretch", 0, 1);
    file.Animate(base, "Lcl Scaling", "X", {{0, 1}, {1, 3}});
    Load();
    EXPECT_THAT(VisibleJoints(), ElementsAre("base", "middle", "tip"));
    EXPECT_THAT(Place("tip", 1), IsWithin(5e-4, tip)) << inheritance;
    EXPECT_THAT(Place("tip", 0.37), IsWithin(5e-4, glm::mix(glm::dvec3(0, 1, 0), tip, 0.37))) << inheritance;
  }
}

TEST_F(Fbx, CompensationOfAnEvenScaleTakesNoExtraJoint) {
  file.Bone("tip",
            file.Bone("middle", file.Bone("base", 0, "Lcl Scaling=2,2,2"), "InheritType=2; Lcl Translation=1,0,0"),
            "InheritType=2; Lcl Translation=1,0,0");
  Load();
  EXPECT_THAT(Place("tip"), IsAt(3, 0, 0));
  EXPECT_EQ(rig->skeleton().size(), 3);
}

TEST_F(Fbx, KeysAreHeldOrLinearOrCubic) {
  EXPECT_THAT(Sampled({{1, 1, FbxWriter::kHeld}, {2, 2, FbxWriter::kNext}, {3, 4}, {4, 0}}, {0, 1.9, 2.1, 3.25}),
              Are({1, 1, 4, 3}));
  // Halfway, a Hermite curve is the mean of its ends, plus an eighth of the slopes' difference times the span.
  EXPECT_THAT(Sampled({{0, 0, FbxWriter::kUser, 3, -1}, {2, 1}}, {1}), Are({0.5 + 2 * 4 / 8.0}));
  // This is the middle of a Bezier curve whose handles are at 0.8 and 0.9 of the time, and at 1.6 and 1 in value.
  EXPECT_THAT(Sampled({{0, 0, FbxWriter::kUser, 2, 0, 8000, 1000}, {1, 1}}, {(3 * 0.8 + 3 * 0.9 + 1) / 8}),
              Are({(3 * 1.6 + 3 + 1) / 8}));
}

TEST_F(Fbx, SlopesThatFilesLeaveOutComeFromTheNeighbours) {
  const auto hill = [](uint32_t flags, float tension = 0) {
    return Keys{{0, 0, flags, tension}, {1, 1, flags, tension}, {2, 0.5, flags, tension}};
  };
  EXPECT_THAT(Sampled(hill(FbxWriter::kAuto), {0.5}), Are({0.5 + (1 - 0.25) / 8}));
  EXPECT_THAT(Sampled(hill(FbxWriter::kClamped), {0.25, 1.5}), Are({0.15625, 0.75}));
  EXPECT_THAT(Sampled(hill(FbxWriter::kTcb, 0.5), {0.5}), Are({0.5 + (0.5 - 0.125) / 8}));
}

TEST_F(Fbx, ACurveGoesOnPastItsKeysAsItSays) {
  const auto after = [&](char kind, int repeats = -1) {
    return Sampled({{0, 0}, {1, 1}}, {1.25, 3.5},
                   fmt::format("Post-Extrapolation: {{\n Type: {}\n Repetition: {}\n}}\n", int{kind}, repeats));
  };
  EXPECT_THAT(after('C'), Are({1, 1}));
  EXPECT_THAT(after('R'), Are({0.25, 0.5}));
  EXPECT_THAT(after('M'), Are({0.75, 0.5}));
  EXPECT_THAT(after('K'), Are({1.25, 3.5}));
  EXPECT_THAT(after('A', 1), Are({1.25, 2}));
}

TEST_F(Fbx, WholeTurnsBetweenTwoKeysAreKept) {
  const int base = file.Bone("base", 0);
  file.Bone("tip", base, "Lcl Translation=1,0,0");
  file.Take("spin", 0, 1);
  file.Animate(base, "Lcl Rotation", "Z", {{0, 0}, {1, 1440}});
  Load();
  EXPECT_THAT(Place("tip", 1 / 16.0), IsNear(0, 1, 0));
}

TEST_F(Fbx, EachTakeIsAClipFromItsOwnStart) {
  const int bone = file.Bone("bone", 0, "Lcl Translation=0,7,0");
  for (const double start : {-1, 2}) {
    file.Take(start < 0 ? "early" : "late", start, start + 1.5);
    file.Animate(bone, "Lcl Translation", "X", {{-5, -5}, {5, 5}});
  }
  Load();
  EXPECT_EQ(rig->FindClip("late")->duration(), 1.5);
  EXPECT_THAT(Place("bone", 0.5, "early"), IsAt(-0.5, 7, 0));
  EXPECT_THAT(Place("bone", 0.5, "late"), IsAt(2.5, 7, 0));
}

TEST_F(Fbx, LayersAddOrMixByTheirWeights) {
  const auto with = [&](const std::string& layer, const std::string& property, const std::string& axis, double value) {
    file = {};
    const int base = file.Bone("base", 0);
    file.Bone("tip", base, "Lcl Translation=1,0,0");
    file.Take("take", 0, 1);
    file.Animate(base, "Lcl Translation", "X", {{0, 2}});
    file.Animate(base, "Lcl Rotation", "Z", {{0, 90}});
    const int id = file.Layer(layer);
    file.Animate(base, property, axis, {{0, value}});
    if (layer.empty()) file.Animate(id, "Weight", "Weight", {{0, 0}, {1, 100}});
    Load();
    return Place("tip", 0.25);
  };
  EXPECT_THAT(with("Weight=50", "Lcl Translation", "X", 4), IsNear(4, 1, 0));
  EXPECT_THAT(with("", "Lcl Translation", "X", 4), IsNear(3, 1, 0));
  EXPECT_THAT(with("BlendMode=1", "Lcl Translation", "X", 4), IsNear(4, 1, 0));
  EXPECT_THAT(with("BlendMode=2; Weight=50", "Lcl Translation", "X", 4), IsNear(3, 1, 0));
  EXPECT_THAT(with("Mute=1", "Lcl Translation", "X", 4), IsNear(2, 1, 0));
  EXPECT_THAT(with("Weight=50", "Lcl Scaling", "X", 4), IsNear(2, 2, 0));
  EXPECT_THAT(with("Weight=50", "Lcl Rotation", "Y", 180), IsNear(2, 0, -1));
}

TEST_F(Fbx, TheSkinFollowsItsBonesAndTheRestFollowsItsNode) {
  file.settings = "UnitScaleFactor=1";
  const int bone = file.Bone("bone", 0, "Lcl Translation=0,100,0");
  const int node = file.Add("Model", "mesh", "Mesh", 0, "GeometricTranslation=0,0,50");
  // The polygon is an arrowhead, whose corner 1 points inwards.
  const int geometry = file.Add("Geometry", "", "Mesh", node, "",
                                FbxArray("Vertices", {0, 0, 0, 100, 50, 0, 200, 0, 0, 100, 200, 0}) +
                                    FbxArray("PolygonVertexIndex", {0, 1, 2, -4}));
  file.Add("Material", "red", "", node, "DiffuseColor=1,0,0");
  const int cluster = file.Add("Deformer", "", "Cluster", file.Add("Deformer", "", "Skin", geometry), "",
                               FbxArray("Indexes", {3}) + FbxArray("Weights", {0.5}) +
                                   FbxArray("Transform", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -100, 0, 1}));
  file.Connect(bone, cluster);
  file.Take("rise", 0, 1);
  file.Animate(bone, "Lcl Translation", "Y", {{0, 100}, {1, 200}});
  Load();

  const MeshPart& part = rig->mesh.parts.at(0);
  EXPECT_EQ(part.base_color, glm::vec4(1, 0, 0, 1));
  EXPECT_THAT(Skinned(part.vertices.at(2), 1), IsAt(2, 0, 0.5));
  EXPECT_THAT(Skinned(part.vertices.at(3), 1), IsAt(1, 3, 0.5));
  ASSERT_THAT(part.indices, SizeIs(6));
  for (const size_t at : {0, 3}) {
    const auto corner = [&](size_t i) { return part.vertices[part.indices[at + i]].position; };
    EXPECT_GT(glm::cross(corner(1) - corner(0), corner(2) - corner(0)).z, 0);
  }
}

TEST_F(Fbx, WhatCannotBeReadSaysHowToExportIt) {
  const int bone = file.Bone("bone", 0);
  EXPECT_THAT(LoadFile("old.fbx", file.Text(6100)),
              HasSubstr("version 6100 (6.1), and Posecast reads 7.x; export it as FBX 2011"));
  EXPECT_THAT(LoadFile("old.fbx", file.Binary(6100)), HasSubstr("version 6100"));
  EXPECT_THAT(LoadFile("other.fbx", "solid cube"), HasSubstr("this is not FBX"));
  file.Connect(bone, file.Add("Constraint", "aim", "Aim", 0), "Constrained Object");
  EXPECT_THAT(LoadFile("model.fbx", file.Text()),
              HasSubstr("warning: the constraint 'aim' moves a joint that has no keys"));
}

TEST_F(Fbx, TextIsTheSameHoweverItWasSaved) {
  file.Bone(
      "Gr\xf6\xdf"
      "e",
      0, "Lcl Translation=1,2,3");
  ASSERT_EQ(LoadFile("MODEL.FBX", "\xEF\xBB\xBF" + absl::StrReplaceAll(file.Text(), {{"\n", " ; a comment\r\n"}})), "");
  EXPECT_THAT(Place("Größe"), IsAt(1, 2, 3));
}

TEST_F(Fbx, AFileThatIsCutIsRefusedAndOneThatIsDamagedDoesNoHarm) {
  file.Take("take", 0, 1);
  file.Animate(file.Bone("bone", 0), "Lcl Rotation", "X", {{0, 0, FbxWriter::kUser, 1}, {1, 90}});
  std::mt19937 random(1);
  for (const std::string& whole : {file.Text(), file.Binary(7500)}) {
    for (size_t size = 1; size + 1 < whole.size(); size += 7)
      EXPECT_THAT(LoadFile("cut.fbx", whole.substr(0, size)), HasSubstr("error")) << size;
    for (int round = 0; round < 200; ++round) {
      std::string damaged = whole;
      damaged[random() % whole.size()] = static_cast<char>(random());
      const std::string problem = LoadFile("damaged.fbx", damaged);
      EXPECT_EQ(rig == nullptr, problem.find("error") != std::string::npos);
    }
  }
}

}  // namespace
}  // namespace posecast::test
