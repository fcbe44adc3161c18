// glTF's extensions, its scenes, and the other files that it names.
#include <nlohmann/json.hpp>

#include "harness/gltf_writer.h"
#include "posecast/folder/graph_folder.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

class GltfFiles : public ImportFixture {
 protected:
  // The model's one clip moves its base 1 m along +X in a second.
  GltfFiles() {
    file.Animation("move", {{0, "translation", {0, 1}, {0, 0, 0, 1, 0, 0}}});
    Rewrite();
  }

  void Rewrite() {
    json = nlohmann::json::parse(file.Gltf(R"("skins": [{"joints": [0, 1]}],
        "nodes": [{"name": "base", "children": [1]}, {"name": "tip", "translation": [0, 0, 1]}])"));
  }

  std::string Load(const std::string& name = "model.gltf") { return LoadFile(name, json.dump()); }

  static nlohmann::json PointerChannel(const std::string& pointer) {
    nlohmann::json channel = R"({"sampler": 0, "target": {"path": "pointer"}})"_json;
    channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"] = pointer;
    return channel;
  }

  GltfWriter file;
  nlohmann::json json;
};

TEST_F(GltfFiles, APointerToANodesTransformPlaysAsAnOrdinaryChannel) {
  json["extensionsRequired"] = {"KHR_animation_pointer"};
  json["animations"][0]["channels"] = {PointerChannel("/nodes/0/translation"),
                                       PointerChannel("/materials/0/emissiveFactor"),
                                       PointerChannel("/extensions/KHR_lights_punctual/lights/0/color"),
                                       PointerChannel("/nodes/1/extensions/KHR_node_visibility/visible")};
  ASSERT_EQ(Load(), "");
  EXPECT_THAT(Place("tip", 0.25), IsAt(0.25, 0, 1));
  EXPECT_EQ(rig->import_revision, 2);

  json["animations"][0]["channels"].push_back(PointerChannel("/nodes/1/translation/0"));
  EXPECT_THAT(Load(), HasSubstr("the channels of '/nodes/1/translation/0' are left out"));
  json["animations"][0]["channels"].push_back(PointerChannel("/nodes/7/rotation"));
  EXPECT_THAT(Load(), HasSubstr("names node 7"));
}

TEST_F(GltfFiles, ExtensionsThatCannotMoveAJointMayBeRequired) {
  json["extensionsRequired"] = {
      "KHR_node_visibility", "EXT_mesh_gpu_instancing", "EXT_lights_image_based", "MSFT_lod", "KHR_environment_map",
      "KHR_xmp_json_ld",     "MSFT_texture_dds",        "VRMC_materials_mtoon",   "VRMC_vrm"};
  EXPECT_EQ(Load(), "");
  EXPECT_EQ(rig->import_revision, 1);
  json["extensionsRequired"] = {"KHR_interactivity"};
  EXPECT_THAT(Load(), HasSubstr("requires the extension 'KHR_interactivity'"));
}

TEST_F(GltfFiles, OnlyOneSceneGivesJoints) {
  file.Animation("other", {{2, "translation", {0, 5}, {0, 0, 0, 1, 0, 0}}});
  Rewrite();
  json["nodes"].push_back({{"name", "stranger"}});
  json["nodes"].push_back({{"name", "lamp"}});
  json["skins"].push_back(R"({"joints": [2]})"_json);
  json["scenes"] = R"([{"nodes": [3]}, {"nodes": [0]}, {"nodes": [2]}])"_json;
  // Scene 0 has no skeleton, so it gives way to the first that has one.
  for (const int scene : {0, 1}) {
    json["scene"] = scene;
    EXPECT_THAT(Load(), HasSubstr("the clips of other scenes are left out: 'other'"));
    EXPECT_THAT(VisibleJoints(), ElementsAre("base", "tip"));
    EXPECT_THAT(ClipNames(), ElementsAre("move"));
    EXPECT_EQ(rig->import_revision, 2);
  }
  json["scene"] = 2;
  Load();
  EXPECT_THAT(VisibleJoints(), ElementsAre("stranger"));
}

TEST_F(GltfFiles, ASkinInNoSceneGivesNoJoints) {
  json["nodes"].push_back({{"name", "stranger"}});
  json["skins"].push_back(R"({"joints": [2]})"_json);
  json["scenes"] = R"([{"nodes": [0]}])"_json;
  ASSERT_EQ(Load(), "");
  EXPECT_THAT(VisibleJoints(), ElementsAre("base", "tip"));
  EXPECT_EQ(rig->import_revision, 2);
}

TEST_F(GltfFiles, AVrmAnimationPlaysOnAModelOfTheOlderVersion) {
  ASSERT_EQ(Load("a.vrma"), "");
  json.erase("animations");
  json["extensions"]["VRM"] = nlohmann::json::object();
  json["nodes"][1]["translation"] = {0, 0, -1};
  ASSERT_EQ(Load("a.vrm"), "");
  ASSERT_EQ(LoadFile("a.rig.json", R"({"model": "a.vrm", "animations": "a.vrma"})"), "");
  EXPECT_THAT(Place("tip", 1), IsAt(1, 0, 1));
}

TEST_F(GltfFiles, AModelOutsideTheAssetFolderReadsWhatItWouldByItself) {
  const std::string zeros(json["buffers"][0]["byteLength"].get<size_t>(), '\0');
  folder.Write("game/data.bin", zeros);
  json["buffers"][0]["uri"] = "../data.bin";
  folder.Write("game/models/a.gltf", json.dump());
  folder.Write("game/out/a.rig.json", R"({"model": "../models/a.gltf"})");
  const auto errors_from = [&](const std::string& working_folder) {
    const std::filesystem::path before = std::filesystem::current_path();
    current_path(folder.path() / working_folder);
    Diagnostics diagnostics;
    GraphFolder::Load(folder.path() / "game/out", diagnostics);
    current_path(before);
    return diagnostics.lines();
  };
  EXPECT_THAT(errors_from("game"), IsEmpty());
  EXPECT_THAT(errors_from("game/models"), ElementsAre(HasSubstr("outside the model's folder")));
}

TEST_F(GltfFiles, AVrmFileFacesForwardsInEitherVersion) {
  for (const char* name : {"a.vrm", "a.VRMA"}) {
    ASSERT_EQ(Load(name), "");
    EXPECT_THAT(Place("tip", 1), IsAt(1, 0, 1));
  }
  json["extensions"]["VRM"] = nlohmann::json::object();
  ASSERT_EQ(Load("a.vrm"), "");
  EXPECT_THAT(Place("tip", 1), IsAt(-1, 0, -1));
}

TEST_F(GltfFiles, SparseIndicesNeedNoView) {
  const int positions = file.Floats({0, 0, 0, 1, 0, 0, 0, 1, 0}, 3);
  nlohmann::json sparse = R"({"componentType": 5123, "type": "SCALAR", "count": 3,
                              "sparse": {"count": 2, "indices": {"componentType": 5121}}})"_json;
  sparse["sparse"]["indices"]["bufferView"] = file.View<uint8_t>({1, 2});
  sparse["sparse"]["values"]["bufferView"] = file.View<uint16_t>({2, 1});
  const int indices = file.Accessor(sparse.dump());
  Rewrite();
  json["meshes"][0]["primitives"][0] = {{"attributes", {{"POSITION", positions}}}, {"indices", indices}};
  json["nodes"][1]["mesh"] = 0;
  ASSERT_EQ(Load(), "");
  EXPECT_THAT(rig->mesh.parts.at(0).indices, ElementsAre(0, 2, 1));
}

TEST_F(GltfFiles, ABufferMayBeAnywhereInTheAssetFolderAndNowhereElse) {
  const std::string zeros(json["buffers"][0]["byteLength"].get<size_t>(), '\0');
  folder.Write("game/buffers/data.bin", zeros);
  folder.Write("outside.bin", zeros);
  std::filesystem::create_symlink(folder.path() / "outside.bin", folder.path() / "game/link.bin");
  folder.Write("game/rigs/hero.rig.json", R"({"model": "../models/hero.gltf"})");
  const auto problems_serving = [&](const std::string& uri) {
    json["buffers"][0]["uri"] = uri;
    folder.Write("game/models/hero.gltf", json.dump());
    Diagnostics diagnostics;
    GraphFolder::Load(folder.path() / "game", diagnostics);
    return diagnostics.lines().empty() ? "" : diagnostics.lines().front();
  };
  for (const char* uri : {"../../outside.bin", "../link.bin"})
    EXPECT_THAT(problems_serving(uri), HasSubstr("outside the model's folder and the asset folder")) << uri;
  EXPECT_EQ(problems_serving("../buffers/data.bin"), "");
  EXPECT_EQ(LoadFile("game/top.rig.json", R"({"model": "models/hero.gltf"})"), "");
}

}  // namespace
}  // namespace posecast::test
