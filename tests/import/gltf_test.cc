// Reading glTF files: their skeletons, animations and meshes.
#include <absl/strings/str_replace.h>

#include "harness/gltf_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

constexpr const char* kArm = R"("nodes": [{"name": "base", "children": [1]}, {"name": "tip", "translation": [0, 0, 1]}],
                                "skins": [{"joints": [0, 1]}])";

class Gltf : public ImportFixture {
 protected:
  std::string Load(const std::string& bytes, const std::string& name = "model.gltf") { return LoadFile(name, bytes); }

  GltfWriter file;
};

TEST_F(Gltf, LinearRotationFollowsTheArcHoweverWide) {
  const float half = glm::radians(85.0f);
  file.Animation("swing", {{0, "rotation", {0, 1}, {0, 0, 0, 1, 0, std::sin(half), 0, std::cos(half)}}});
  ASSERT_EQ(Load(file.Gltf(kArm)), "");
  for (const double time : {0.1, 0.25, 0.6, 0.97}) {
    const double angle = glm::radians(170 * time);
    EXPECT_THAT(Place("tip", time), IsAt(std::sin(angle), 0, std::cos(angle)));
  }
}

TEST_F(Gltf, StepHoldsUntilTheNextKey) {
  file.Animation("hop", {{0, "translation", {0, 0.5f, 1}, {0, 0, 0, 0, 1, 0, 0, 2, 0}, "STEP"}});
  ASSERT_EQ(Load(file.Gltf(kArm)), "");
  EXPECT_THAT(Place("base", 0.499), IsAt(0, 0, 0));
  EXPECT_THAT(Place("base", 0.5), IsAt(0, 1, 0));
  EXPECT_THAT(Place("base", 1), IsAt(0, 2, 0));
}

TEST_F(Gltf, CubicSplineIsWithinTheErrorThatImportMeasured) {
  // These slopes, which are per second, make y = t cubed over two seconds.
  file.Animation("rise",
                 {{0, "translation", {0, 2}, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0, 0, 8, 0, 0, 0, 0}, "CUBICSPLINE"}});
  ASSERT_EQ(Load(file.Gltf(kArm)), "");
  double worst = 0;
  for (int step = 0; step <= 997; ++step) {
    const double time = step * 2.0 / 997;
    worst = std::max(worst, std::abs(Place("base", time).y - time * time * time));
  }
  EXPECT_LT(worst, 0.0005);
  EXPECT_NEAR(rig->clips[0].error, worst, 0.00005);
}

TEST_F(Gltf, ChannelsKeepTheirOwnKeyTimesAndHoldOutsideThem) {
  file.Animation(
      "two", {{0, "translation", {0.3f, 0.7f}, {1, 0, 0, 2, 0, 0}}, {1, "translation", {0, 1}, {0, 0, 0, 0, 0, 1}}});
  ASSERT_EQ(Load(file.Gltf(kArm)), "");
  EXPECT_THAT(Place("tip", 0.1), IsAt(1, 0, 0.1));
  EXPECT_THAT(Place("tip", 0.4), IsAt(1.25, 0, 0.4));
  EXPECT_THAT(Place("tip", 0.9), IsAt(2, 0, 0.9));
}

TEST_F(Gltf, NormalizedIntegersAreRotations) {
  const int view = file.View<int16_t>({0, -23170, 0, 23170});
  const int output =
      file.Accessor(R"({"componentType": 5122, "normalized": true, "type": "VEC4", "count": 1, "bufferView": )" +
                    std::to_string(view) + "}");
  file.Animation("turned", {{.node = 0, .path = "rotation", .times = {0}, .output = output}});
  ASSERT_EQ(Load(file.Gltf(kArm)), "");
  EXPECT_THAT(Place("tip"), IsAt(-1, 0, 0));
}

TEST_F(Gltf, SparseValuesReplaceZeros) {
  file.View<uint8_t>({1});
  file.View<float>({0, 3, 0});
  const int output = file.Accessor(R"({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": {"count": 1,
      "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 1}}})");
  file.Animation("bump", {{.node = 0, .path = "translation", .times = {0, 1, 2}, .output = output}});
  ASSERT_EQ(Load(file.Gltf(kArm)), "");
  EXPECT_THAT(Place("base", 1), IsAt(0, 3, 0));
  EXPECT_THAT(Place("base", 2), IsAt(0, 0, 0));
}

TEST_F(Gltf, NodesAboveAndBetweenJointsMoveThemWithoutBeingJoints) {
  // The armature is a matrix in centimetres, and the joints are listed child first.
  ASSERT_EQ(Load(file.Gltf(R"("nodes": [
      {"name": "tip", "translation": [0, 0, 100]},
      {"name": "offset", "translation": [100, 0, 0], "children": [0]},
      {"name": "base", "children": [1]},
      {"name": "armature", "matrix": [0.01, 0, 0, 0,  0, 0.01, 0, 0,  0, 0, 0.01, 0,  0, 5, 0, 1], "children": [2]}],
    "skins": [{"joints": [0, 2]}])")),
            "");
  EXPECT_THAT(VisibleJoints(), ElementsAre("base", "tip"));
  EXPECT_THAT(Place("tip"), IsAt(1, 5, 1));
}

TEST_F(Gltf, NonUniformScaleShearsWhatIsBelowIt) {
  ASSERT_EQ(Load(file.Gltf(R"("nodes": [
      {"name": "base", "scale": [2, 1, 1], "children": [1]},
      {"name": "elbow", "rotation": [0, 0.38268343, 0, 0.92387953], "children": [2]},
      {"name": "tip", "translation": [0, 0, 1]}],
    "skins": [{"joints": [0, 1, 2]}])")),
            "");
  EXPECT_THAT(Place("tip"), IsAt(2 * std::sqrt(0.5), 0, std::sqrt(0.5)));
}

TEST_F(Gltf, SeveralSkinsMakeOneSkeleton) {
  ASSERT_EQ(Load(file.Gltf(R"("nodes": [{"name": "base", "children": [1, 2]}, {"name": "cape"}, {}],
                              "skins": [{"joints": [0, 1]}, {"joints": [0, 2]}])")),
            "");
  EXPECT_THAT(VisibleJoints(), ElementsAre("base", "cape", "node_2"));
}

TEST_F(Gltf, WithoutASkinTheAnimatedNodesAreJoints) {
  file.Animation("", {{1, "translation", {0, 1}, {0, 0, 0, 1, 0, 0}}});
  ASSERT_EQ(
      Load(file.Glb(R"("nodes": [{"name": "wall", "translation": [0, 2, 0], "children": [1]}, {"name": "door"}])"),
           "MODEL.GLB"),
      "");
  EXPECT_EQ(rig->clips[0].name, "animation_0");
  EXPECT_THAT(VisibleJoints(), ElementsAre("door"));
  EXPECT_THAT(Place("door", 0.5), IsAt(0.5, 2, 0));
}

TEST_F(Gltf, TheMeshIsBoundThroughItsSkin) {
  file.Floats({0, 0, 0, 1, 0, 0, 0, 0, 1}, 3);
  file.Floats({1, 0, 0, 0, 3, 1, 0, 0, 1, 0, 0, 0}, 4);
  file.Floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, 16);
  file.View<uint8_t>({1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0});
  file.Accessor(R"({"bufferView": 3, "componentType": 5121, "type": "VEC4", "count": 3})");
  ASSERT_EQ(Load(file.Gltf(R"(
      "nodes": [{"name": "base", "children": [1]}, {"name": "tip", "translation": [0, 0, 1]}, {"mesh": 0, "skin": 0}],
      "skins": [{"joints": [1, 0], "inverseBindMatrices": 2}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 3}}]}])")),
            "");
  ASSERT_THAT(rig->mesh.parts, SizeIs(1));
  EXPECT_THAT(rig->mesh.parts[0].indices, ElementsAre(0, 1, 2));
  const Vertex& shared = rig->mesh.parts[0].vertices[1];
  EXPECT_THAT(shared.weights, IsAt(0.75, 0.25, 0));
  EXPECT_THAT(shared.normal, IsAt(0, -1, 0));
  EXPECT_EQ(rig->info.bindings[shared.bindings[0]].joint, rig->skeleton().Find("base"));
  const Binding& tip = rig->info.bindings[shared.bindings[1]];
  EXPECT_EQ(tip.joint, rig->skeleton().Find("tip"));
  EXPECT_THAT(tip.inverse_bind[3], IsAt(0, 0, -1));
}

TEST_F(Gltf, AFileThatCannotBeRightIsRefusedWithItsCause) {
  file.Animation("move", {{0, "translation", {0, 1}, {0, 0, 0, 1, 0, 0}}});
  const std::string good = file.Gltf(kArm);
  const auto spoiled = [&](const std::string& from, const std::string& to) {
    return Load(absl::StrReplaceAll(good, {{from, to}}));
  };
  EXPECT_EQ(Load(""), "model.gltf: error: the file is empty");
  EXPECT_THAT(spoiled(R"("count": 2)", R"("count": 200)"), HasSubstr("runs past the end of its buffer view"));
  EXPECT_THAT(spoiled(R"("name": "tip")", R"("children": [0])"), HasSubstr("cycle"));
  EXPECT_THAT(spoiled(R"("joints": [0, 1])", R"("joints": [0, 9])"), HasSubstr("node 9"));
  EXPECT_THAT(spoiled(R"("nodes")", R"("extensionsRequired": ["ACME_magic"], "nodes")"), HasSubstr("'ACME_magic'"));
  EXPECT_THAT(spoiled("data:application/octet-stream;base64,", "../"), HasSubstr("outside the model's folder"));
  EXPECT_THAT(spoiled(R"("children": [1])", R"("children": ["1"])"), HasSubstr("node 0 has malformed children"));
  EXPECT_THAT(spoiled("[0, 0, 1]", R"(["0", 0, 1])"), HasSubstr("node 1 has a malformed transform"));
  EXPECT_THAT(spoiled(R"("sampler":)", R"("sample":)"), HasSubstr("a channel without a valid sampler"));
  EXPECT_THAT(spoiled("2.0", "1.0"), HasSubstr("export it as glTF 2.0"));
  EXPECT_THAT(Load(file.Glb(kArm).substr(0, 100), "model.glb"), HasSubstr("cut short"));
  EXPECT_THAT(Load("solid", "model.stl"), HasSubstr("export it as glTF 2.0"));
  EXPECT_EQ(rig, nullptr);
}

TEST_F(Gltf, KeysThatGoBackwardsOrAreNotNumbersAreRefused) {
  GltfWriter other;
  file.Animation("back", {{0, "translation", {1, 0}, {0, 0, 0, 1, 0, 0}}});
  other.Animation("nan", {{0, "translation", {0}, {0, NAN, 0}}});
  EXPECT_THAT(Load(file.Gltf(kArm)), HasSubstr("go backwards"));
  EXPECT_THAT(Load(other.Gltf(kArm)), HasSubstr("not finite"));
}

TEST_F(Gltf, AnIndexMayBeWrittenWithADecimalPoint) {
  file.Animation("move", {{0, "translation", {0, 1}, {0, 0, 0, 1, 0, 0}}});
  std::string text = file.Gltf(kArm);
  ASSERT_GE(absl::StrReplaceAll(
                {{"[1]}", "[1.0]}"}, {R"("node": 0)", R"("node": 0.0)"}, {R"("count": 2)", R"("count": 2.0)"}}, &text),
            4);
  ASSERT_EQ(Load(text), "");
  EXPECT_THAT(Place("tip", 1), IsAt(1, 0, 1));
}

TEST_F(Gltf, ABaseColourTextureComesWithItsCoordinates) {
  file.Floats({0, 0, 0, 1, 0, 0, 0, 0, 1}, 3);
  file.Floats({0, 0, 1, 0, 0.25, 0.75}, 2);
  file.View<uint8_t>({0x89, 'P', 'N', 'G'});
  ASSERT_EQ(Load(file.Gltf(R"(
      "nodes": [{"name": "base"}, {"mesh": 0}], "skins": [{"joints": [0]}],
      "images": [{"uri": "lost.png"}, {"bufferView": 2}], "textures": [{"source": 0}, {"source": 1}],
      "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
                    {"pbrMetallicRoughness": {"baseColorTexture": {"index": 1, "texCoord": 1}}}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0},
                                 {"attributes": {"POSITION": 0, "TEXCOORD_1": 1}, "material": 1}]}])")),
            "");
  EXPECT_THAT(rig->mesh.textures, ElementsAre("\x89PNG"));
  EXPECT_EQ(rig->mesh.parts.at(0).texture, std::nullopt);
  EXPECT_EQ(rig->mesh.parts.at(1).texture, 0);
  EXPECT_EQ(rig->mesh.parts.at(1).vertices[2].texture_coordinates, glm::vec2(0.25, 0.75));
}

TEST_F(Gltf, ATexturesTransformScalesTurnsAndThenMovesItsCoordinates) {
  file.Floats({0, 0, 0, 1, 0, 0, 0, 0, 1}, 3);
  file.Floats({0, 0, 1, 0, 0, 1}, 2);
  file.View<uint8_t>({0x89, 'P', 'N', 'G'});
  ASSERT_EQ(Load(file.Gltf(R"(
      "nodes": [{"name": "base"}, {"mesh": 0}], "skins": [{"joints": [0]}], "images": [{"bufferView": 2}], "textures": [{"source": 0}],
      "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions":
          {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1.57079632679, "scale": [0.5, 2], "texCoord": 1}}}}}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_1": 1}, "material": 0}]}])")),
            "");
  EXPECT_THAT(glm::vec3(rig->mesh.parts.at(0).vertices[1].texture_coordinates, 0), IsAt(0, 0.5, 0));
  EXPECT_THAT(glm::vec3(rig->mesh.parts.at(0).vertices[2].texture_coordinates, 0), IsAt(2, 1, 0));
}

TEST_F(Gltf, APartWithoutJointsGoesWithItsNodeAndStillFacesOutInAMirror) {
  file.Floats({0, 0, 0, 1, 0, 0, 0, 1, 0}, 3);
  ASSERT_EQ(Load(file.Gltf(R"(
      "nodes": [{"name": "base"}, {"mesh": 0, "skin": 0, "translation": [0, 0, 5], "scale": [-1, 1, 1]}],
      "skins": [{"joints": [0]}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}])")),
            "");
  const MeshPart& part = rig->mesh.parts.at(0);
  const auto corner = [&](size_t i) { return Skinned(part.vertices.at(part.indices.at(i))); };
  EXPECT_THAT(Skinned(part.vertices.at(1)), IsAt(-1, 0, 5));
  EXPECT_THAT(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), IsAt(0, 0, 1));
}

TEST_F(Gltf, AFileThatNeedsALaterVersionIsRefused) {
  EXPECT_THAT(Load(R"({"asset": {"version": "2.9", "minVersion": "2.9"}})"), HasSubstr("needs glTF version '2.9'"));
}

}  // namespace
}  // namespace posecast::test
