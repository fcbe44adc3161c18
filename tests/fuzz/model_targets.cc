// The fuzz targets for model files: glTF, FBX and BVH.
#include "formats/specimens.h"
#include "fuzz/exercise.h"
#include "fuzz/mutations.h"
#include "harness/gltf_writer.h"
#include "harness/temp_folder.h"
#include "posecast/import/loader.h"
#include "support/models/bodies.h"
#include "support/models/compressed_gltf.h"
#include "support/models/fbx_writer.h"

namespace posecast::fuzz {
namespace {

// Imports the input as a model by itself, and sometimes also as more clips for another model, or as the base of a
// person's rig.
bool RunModel(const std::string& suffix, std::string_view input) {
  static const test::TempFolder folder;
  static const std::string puppet = folder.Write("puppet.glb", test::ReadSpecimen("project/puppet.glb"));
  Diagnostics diagnostics(Diagnostics::Advice::kGiven);
  const std::shared_ptr<const Rig> rig = Loader().LoadRig(folder.Write("model" + suffix, input), diagnostics);
  if (rig == nullptr) return false;
  Exercise(rig);
  if (input.size() % 4 == 0)
    Loader().LoadRig(folder.Write("more.rig.json", R"({"model": "puppet.glb", "animations": "model)" + suffix + "\"}"),
                     diagnostics);
  if (input.size() % 4 == 1) {
    static const std::string person = folder.Write("person.gltf", test::PersonOfBuild(0.7f, 1.2f).Gltf());
    const std::string members = R"(", "model": "person.gltf", "retarget": [{"hands_together": true}],
                                   "clips": {"Other": {"from": "Walk", "mirror": true}}})";
    Loader().LoadRig(folder.Write("other.rig.json", R"({"extends": "model)" + suffix + members), diagnostics);
  }
  return true;
}

std::vector<std::string> GltfSeeds() {
  test::GltfWriter file;
  file.Floats({0, 0, 0, 1, 0, 0, 0, 0, 1}, 3);
  file.Floats({1, 0, 0, 0, 3, 1, 0, 0, 1, 0, 0, 0}, 4);
  file.Floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, 16);
  file.View<uint8_t>({1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0});
  file.Accessor(R"({"bufferView": 3, "componentType": 5121, "type": "VEC4", "count": 3})");
  file.View<uint16_t>({0, 1, 2, 0});
  file.Accessor(R"({"bufferView": 4, "byteOffset": 0, "componentType": 5123, "type": "SCALAR", "count": 3})");
  file.Accessor(R"({"componentType": 5126, "type": "VEC2", "count": 3, "normalized": false,
      "sparse": {"count": 2, "indices": {"bufferView": 4, "componentType": 5123}, "values": {"bufferView": 0}}})");
  file.Animation("bend", {{0, "translation", {0, 1}, {0, 0, 0, 0, 0, 1}, "STEP"},
                          {0, "scale", {0, 0.5}, {1, 1, 1, 2, 1, 1}},
                          {1,
                           "rotation",
                           {0, 1},
                           {0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0.6, 0, 0, 0.8, 0, 0, 0, 0},
                           "CUBICSPLINE"}});
  const std::string members = R"("scene": 0, "scenes": [{"nodes": [3, 2]}],
      "nodes": [{"name": "root", "children": [1]}, {"name": "spine", "translation": [0, 0, 1], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]},
                {"mesh": 0, "skin": 0}, {"children": [0], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 5, 0, 1]}],
      "skins": [{"joints": [1, 0], "inverseBindMatrices": 2}],
      "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": {"index": 0, "texCoord": 0}}}],
      "textures": [{"source": 0}], "images": [{"uri": "data:image/png;base64,iVBORw0KGgo="}],
      "meshes": [{"primitives": [{"mode": 4, "material": 0, "indices": 4,
                                  "attributes": {"POSITION": 0, "NORMAL": 0, "WEIGHTS_0": 1, "JOINTS_0": 3, "TEXCOORD_0": 5}}]}])";
  test::FigureWriter person = test::FigureWriter::Person();
  person.AddClip("Walk", 0.2, test::PlantedWalk());
  return {file.Gltf(members),
          file.Glb(members),
          test::MeshoptGltf(),
          test::DracoGltf(),
          test::ReadSpecimen("project/puppet.glb"),
          test::FaceGltf(),
          person.Gltf()};
}

std::vector<std::string> FbxSeeds() {
  using test::FbxArray;
  using test::FbxWriter;
  FbxWriter file;
  file.settings = "UnitScaleFactor=2.54; UpAxis=2; FrontAxis=1; FrontAxisSign=-1; CoordAxis=0; TimeMode=6";
  const int root =
      file.Bone("root", file.Add("Model", "Armature", "Null", 0, "Lcl Scaling=2,2,2"), "Lcl Translation=0,10,0");
  const int spine = file.Bone(
      "spine", root, "RotationActive=1; RotationOrder=2; PreRotation=0,30,0; RotationPivot=1,0,0; InheritType=2");
  const int node = file.Add("Model", "mesh", "Mesh", 0, "GeometricTranslation=0,0,5");
  const std::string layers =
      "LayerElementNormal: 0 {\nMappingInformationType: \"ByVertice\"\nReferenceInformationType: \"IndexToDirect\"\n" +
      FbxArray("Normals", {0, 0, 1}) + FbxArray("NormalsIndex", {0, 0, 0, 0}) + "}\n";
  const int geometry = file.Add("Geometry", "", "Mesh", node, "",
                                FbxArray("Vertices", {0, 0, 0, 10, 5, 0, 20, 0, 0, 10, 20, 0}) +
                                    FbxArray("PolygonVertexIndex", {0, 1, 2, -4}) + layers);
  file.Add("Material", "red", "", node, "DiffuseColor=1,0,0");
  file.Connect(spine, file.Add("Deformer", "", "Cluster", file.Add("Deformer", "", "Skin", geometry), "",
                               FbxArray("Indexes", {3}) + FbxArray("Weights", {0.5}) +
                                   FbxArray("Transform", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -10, 0, 1})));
  const int smile = file.Add("Deformer", "smile", "BlendShapeChannel", file.Add("Deformer", "", "BlendShape", geometry),
                             "", FbxArray("FullWeights", {100}));
  file.Add("Geometry", "", "Shape", smile, "", FbxArray("Indexes", {1}) + FbxArray("Vertices", {0, 0, 1}));
  file.Take("rise", 0, 0.5);
  file.Animate(smile, "DeformPercent", "DeformPercent", {{0, 0}, {0.5, 100}});
  file.Animate(root, "Lcl Translation", "Y",
               {{0, 10, FbxWriter::kUser, 1, 2, 2000, 3000}, {0.2, 15, FbxWriter::kTcb}, {0.5, 20}});
  file.Layer("BlendMode=0; Weight=50");
  file.Animate(spine, "Lcl Rotation", "X", {{0, 0, FbxWriter::kAuto}, {0.1, 5, FbxWriter::kHeld}, {0.5, 20}});
  return {file.Text(), file.Binary(7400), file.Binary(7700)};
}

std::vector<std::string> BvhSeeds() {
  return {
      "HIERARCHY\nROOT root\n{\n OFFSET 0 1 0\n CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation "
      "Yrotation\n"
      " JOINT spine\n {\n OFFSET 0 0.5 0\n CHANNELS 1 Xrotation\n End Site\n {\n OFFSET 0 1 0\n }\n }\n}\n"
      "MOTION\nFrames: 2\nFrame Time: 0.1\n0 1 0 0 0 170 5\n0 1 1 10 20 -170 15\n"};
}

}  // namespace

void AddModelTargets(Targets& targets) {
  const auto mutate_fbx = [](std::string& input, const std::string& other, RandomSource& random) {
    input.starts_with("Kaydara") ? random.scramble(input) : MutateText(input, other, random);
  };
  targets.push_back({"gltf", GltfSeeds, std::bind_front(RunModel, ".gltf"), MutateJson});
  targets.push_back({"fbx", FbxSeeds, std::bind_front(RunModel, ".fbx"), mutate_fbx});
  targets.push_back({"bvh", BvhSeeds, std::bind_front(RunModel, ".bvh"), MutateText});
}

}  // namespace posecast::fuzz
