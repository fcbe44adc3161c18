// Reading morph targets, mesh parts and cut-out materials from glTF and FBX files.
#include <absl/strings/str_replace.h>

#include "harness/gltf_writer.h"
#include "posecast/authoring/sample_clip.h"
#include "support/models/bodies.h"
#include "support/models/fbx_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

class ImportedMorphs : public ImportFixture {
 protected:
  std::vector<float> WeightsAt(const std::string& clip, double time) const {
    const PoseBatch batch = SampleClip(rig->skeleton(), *rig->FindClip(clip), time);
    return {batch.MorphWeights(0).begin(), batch.MorphWeights(0).end()};
  }

  static auto Are(const std::vector<float>& weights) { return Pointwise(FloatNear(2e-3), weights); }
};

TEST_F(ImportedMorphs, GltfGivesNamesRestWeightsShapesAndTracks) {
  ASSERT_EQ(LoadFile("face.gltf", FaceGltf()), "");
  const int head = rig->skeleton().Find("head").value_or(kNoJoint);
  const int arm = rig->skeleton().Find("arm").value_or(kNoJoint);
  EXPECT_THAT(rig->skeleton().morphs(),
              ElementsAre(Morph{"blink", head}, Morph{"smile", head}, Morph{"flex", arm, 0.25}));
  const std::vector<MorphShape>& shapes = rig->mesh.parts.at(0).shapes;
  ASSERT_THAT(shapes, SizeIs(3));
  ASSERT_THAT(shapes[1].offsets, SizeIs(1));
  EXPECT_THAT(rig->mesh.parts[0].vertices[shapes[1].offsets[0].vertex].position, IsAt(0.1, 0, 0));
  EXPECT_THAT(shapes[1].offsets[0].position, IsAt(0.03, 0, 0));

  EXPECT_THAT(WeightsAt("Blink", 0.3), Are({0.3, 0, 0.25}));
  EXPECT_THAT(WeightsAt("Grin", 0.3), Are({0, 1, 1}));
  EXPECT_THAT(WeightsAt("Stare", 0.3), Are({0, 0, 0.25}));
}

TEST_F(ImportedMorphs, TargetsWithoutNamesAreNumbered) {
  ASSERT_EQ(LoadFile("face.gltf", absl::StrReplaceAll(FaceGltf(), {{"targetNames", "other"}})), "");
  EXPECT_EQ(rig->skeleton().FindMorph("morph_2"), 2);
}

TEST_F(ImportedMorphs, CutClipsAndClipsOfOtherFilesKeepTheirWeights) {
  folder.Write("face.gltf", FaceGltf());
  folder.Write("Talk.gltf", absl::StrReplaceAll(FaceGltf(), {{"Blink", "Chew"},
                                                             {"Grin", "Shout"},
                                                             {"Stare", "Hum"},
                                                             {R"("blink", "smile")", R"("smile", "blink")"}}));
  ASSERT_EQ(LoadFile("a.rig.json", R"({"model": "face.gltf", "animations": ["Talk.gltf"],
                                       "clips": {"Late": {"from": "Blink", "start": 0.5}}})"),
            "");
  EXPECT_THAT(WeightsAt("Late", 0.25), Are({0.75, 0, 0.25}));
  EXPECT_THAT(WeightsAt("Chew", 0.5), Are({0, 0.5, 0.25}));
}

TEST_F(ImportedMorphs, ACaptureOfAFaceIsPlayedWithoutItsOwnJoints) {
  GltfWriter capture;
  const int points = capture.Floats({0, 0, 0, 1, 0, 0, 0, 1, 0}, 3);
  capture.Animation("Talk", {{0, "translation", {0, 1}, {0, 0, 0, 0, 1, 0}},
                             {.node = 1, .path = "weights", .times = {0, 1}, .output = capture.Floats({0, 1}, 1)}});
  folder.Write("capture.gltf",
               capture.Gltf(absl::StrReplaceAll(R"("nodes": [{"name": "scan", "children": [1]}, {"mesh": 0}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": @}, "targets": [{"POSITION": @}]}],
                  "extras": {"targetNames": ["smile"]}}])",
                                                {{"@", std::to_string(points)}})));
  folder.Write("face.gltf", FaceGltf());
  EXPECT_THAT(LoadFile("a.rig.json", R"({"model": "face.gltf", "animations": "capture.gltf"})"),
              HasSubstr("warning: capture.gltf: only its morph targets are played"));
  EXPECT_THAT(WeightsAt("Talk", 0.5), Are({0, 0.5, 0.25}));
}

TEST_F(ImportedMorphs, FbxGivesBlendShapesWithTheirInBetweens) {
  FbxWriter file;
  file.Bone("bone", 0);
  const int geometry =
      file.Add("Geometry", "face", "Mesh", file.Add("Model", "face", "Mesh", 0), "",
               FbxArray("Vertices", {0, 0, 0, 1, 0, 0, 0, 1, 0}) + FbxArray("PolygonVertexIndex", {0, 1, -3}));
  const int channel =
      file.Add("Deformer", "smile", "BlendShapeChannel", file.Add("Deformer", "shapes", "BlendShape", geometry), "",
               FbxArray("FullWeights", {50, 100}));
  for (const double z : {0.4, 0.5})
    file.Add("Geometry", "smile", "Shape", channel, "", FbxArray("Indexes", {1}) + FbxArray("Vertices", {0, 0, z}));
  file.Take("Smile", 0, 1);
  file.Animate(channel, "DeformPercent", "DeformPercent", {{0, 0}, {1, 100}});

  for (const std::string& bytes : {file.Text(), file.Binary(7400)}) {
    ASSERT_EQ(LoadFile("face.fbx", bytes), "");
    EXPECT_EQ(rig->skeleton().FindMorph("smile"), 0);
    EXPECT_THAT(WeightsAt(rig->clips.at(0).name, 0.3), Are({0.3}));
    for (const auto& [weight, z] : {std::pair(0.25f, 0.2), {0.5f, 0.4}, {0.75f, 0.45}, {1.0f, 0.5}}) {
      glm::vec3 moved(0.0f);
      for (const MorphShape& shape : rig->mesh.parts.at(0).shapes)
        moved += shape.InfluenceAt(weight) * shape.offsets.at(0).position;
      EXPECT_THAT(moved, IsAt(0, 0, z)) << weight;
    }
  }
}

TEST_F(ImportedMorphs, ARigHidesPartsByNameOrPattern) {
  folder.Write("face.gltf", FaceGltf());
  for (const std::string pattern : {"hat", "h*"}) {
    ASSERT_EQ(LoadFile("a.rig.json", R"({"model": "face.gltf", "hidden_parts": [")" + pattern + R"("]})"), "");
    EXPECT_THAT(rig->info.parts, ElementsAre(PartInfo{"face", false}, PartInfo{"hat", true}));
  }
  EXPECT_THAT(LoadFile("a.rig.json", R"({"model": "face.gltf", "hidden_parts": ["hta"]})"), HasSubstr("no part 'hta'"));
}

}  // namespace
}  // namespace posecast::test
