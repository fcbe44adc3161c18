// Runs the viewer on a virtual display, and checks the pixels of its screenshot.
#include <glm/gtc/type_ptr.hpp>
#include <stb_image.h>
#include <stb_image_write.h>
#include <webp/encode.h>

#include "harness/folders.h"
#include "harness/gltf_writer.h"
#include "harness/temp_folder.h"
#include "harness/worlds.h"
#include "posecast/demo/character_assets.h"
#include "posecast/folder/graph_folder.h"
#include "support/matchers.h"
#include "support/process.h"

namespace posecast::test {
namespace {

// Returns a model of a triangle 2 m tall. Its yellow texture and magenta base colour multiply to red. At rest its joint
// is 5 m under the ground, and only its clip brings it up, so it is seen only if it is posed.
std::string RedSign() {
  std::vector<uint8_t> png;
  const std::array<uint8_t, 3> yellow = {255, 255, 0};
  const auto append = [](void* out, void* bytes, int size) {
    std::copy_n(static_cast<uint8_t*>(bytes), size, std::back_inserter(*static_cast<std::vector<uint8_t>*>(out)));
  };
  stbi_write_png_to_func(append, &png, 1, 1, 3, yellow.data(), 0);

  GltfWriter gltf;
  gltf.Floats({-1, 0, 0, 1, 0, 0, 0, 2, 0}, 3);
  gltf.Floats({0, 0, 1, 0, 0, 1}, 2);
  gltf.View(png);
  gltf.Animation("Raise", {{0, "translation", {0, 1}, {0, 0, 0, 0, 0.01f, 0}}});
  return gltf.Glb(R"("nodes": [{"name": "post", "translation": [0, -5, 0], "mesh": 0}],
      "images": [{"bufferView": 2}], "textures": [{"source": 0}],
      "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 1, 1], "baseColorTexture": {"index": 0}}}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}])");
}

// Returns a model of three triangles, one behind another, at which the camera looks. The first is a part that the rig
// hides. The second is cut out by its alpha. The last has a green WebP texture, and is flat until a morph
// target raises it.
std::string GreenSignBehindOthers() {
  const std::array<uint8_t, 3> green = {0, 255, 0};
  uint8_t* bytes = nullptr;
  const size_t size = WebPEncodeLosslessRGB(green.data(), 1, 1, 3, &bytes);
  GltfWriter gltf;
  gltf.View(std::vector(bytes, bytes + size));
  WebPFree(bytes);
  gltf.Floats({-1, 0, 0, 1, 0, 0, 0, 2, 0}, 3);
  gltf.Floats({0, 0, 1, 0, 0, 1}, 2);
  gltf.Floats({-0.5f, 0, 0, 0.5f, 0, 0, 0, 2, 0}, 3);
  gltf.Floats({-0.5f, 0, 0, 0.5f, 0, 0, 0, 0.01f, 0}, 3);
  return gltf.Glb(
      R"("nodes": [{"name": "post", "children": [1, 2, 3]}, {"name": "spare", "mesh": 0, "translation": [0, 0, 0.02]},
                {"name": "glass", "mesh": 1, "translation": [0, 0, 0.01]}, {"name": "sign", "mesh": 2}],
      "extensionsUsed": ["EXT_texture_webp"], "extensionsRequired": ["EXT_texture_webp"],
      "images": [{"bufferView": 0}], "textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}],
      "materials": [{"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.3]}},
                    {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]},
                 {"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]},
                 {"primitives": [{"attributes": {"POSITION": 3, "TEXCOORD_0": 1}, "material": 1,
                                  "targets": [{"POSITION": 2}]}]}])");
}

// A picture that the viewer has taken.
class Screenshot {
 public:
  // Runs a command that takes the viewer's flag --screenshot.
  Screenshot(const TempFolder& folder, std::vector<std::string> command) {
    const std::string picture = folder.path() / "picture.png";
    command.insert(command.end(), {"--screenshot", picture});
    Process process(command);
    if (process.Wait() == 0) pixels_.reset(stbi_load(picture.c_str(), &width, &height, nullptr, 3));
    if (pixels_ == nullptr) throw std::runtime_error("there is no picture: " + process.err());
  }
  // Shows the demo with one character.
  Screenshot(const TempFolder& folder, const std::string& character, const std::string& transport)
      : Screenshot(folder, {"posecast", "demo", character, "--characters", "1", "--falls", "0", "--viewer",
                            BuildFolder() / "bin/viewer", "--transport", transport}) {}

  glm::ivec3 operator()(int x, int y) const { return glm::make_vec3(pixels_.get() + 3 * (y * width + x)); }
  // Returns the pixel at which the camera looks, which is the middle of the model.
  glm::ivec3 middle() const { return (*this)(width / 2, height / 2); }

  int width = 0;
  int height = 0;

 private:
  std::unique_ptr<stbi_uc, void (*)(void*)> pixels_{nullptr, stbi_image_free};
};

TEST(Viewer, DrawsMorphTargetsAndWebpAndLeavesOutHiddenPartsAndCutOuts) {
  const TempFolder folder;
  folder.Write("sign.glb", GreenSignBehindOthers());
  folder.Write("sign.rig.json", R"({"model": "sign.glb", "hidden_parts": ["spare"]})");
  const std::string graph =
      folder.Write("sign.graph.json",
                   R"({"rig": "sign.rig.json", "pose": {"morphs": {"pose": {"rest": {}}, "set": {"morph_0": 1}}}})");
  const glm::ivec3 middle = Screenshot(folder, graph, "grpc").middle();
  EXPECT_GT(middle.g, 150);
  EXPECT_LT(std::max(middle.r, middle.b), 40);
}

// The parameter is the transport, which the demo passes on to the viewer.
class ViewerOver : public testing::TestWithParam<std::string> {};

TEST_P(ViewerOver, DrawsTheDemosModelPosedAndTexturedWithItsShadow) {
  const TempFolder folder;
  const Screenshot at(folder, folder.Write("sign.glb", RedSign()), GetParam());
  const glm::ivec3 middle = at.middle();
  EXPECT_GT(middle.r, 150);
  EXPECT_LT(std::max(middle.g, middle.b), 40);

  // The sun is on the left. Only the sky's light, which is blue, reaches the shadow.
  int shaded = 0;
  for (int y = at.height / 2; y < at.height; ++y) {
    for (int x = at.width / 2; x < at.width; ++x) shaded += at(x, y).r < 110 && at(x, y).b > at(x, y).r ? 1 : 0;
  }
  EXPECT_GT(shaded, 500);
}

INSTANTIATE_TEST_SUITE_P(Transport, ViewerOver, testing::Values("grpc", "websocket"));

TEST(Viewer, DrawsAReplaysShotAndTheHitboxesThatItMissed) {
  const TempFolder folder;
  World world = NewWorld(GraphFolder::Load(demo::MannequinFolder()).value()->catalog(), 30);
  ASSERT_THAT(world.Record(folder.path() / "log", {.queries = true}), IsOk());
  ASSERT_THAT(world.Spawn({"mannequin"}), IsOk());
  world.Step();
  ASSERT_THAT(world.FindHits({Ray{{-5, 2.1, 0}, kX}}).value(), IsEmpty());
  world.Step();
  Process replay({"posecast", "replay", demo::MannequinFolder(), folder.path() / "log", "--serve", "0", "--seek", "2",
                  "--paused"});
  const Screenshot at(folder, {"viewer", replay.WaitForLine("world 'replay' on "), "replay", "--shots"});

  // A miss is orange. The ray crosses the left of the picture, and the hitboxes are in its middle, under the panels.
  const auto count_orange = [&](int from_x, int to_x, int from_y) {
    int count = 0;
    for (int y = from_y; y < at.height; ++y) {
      for (int x = from_x; x < to_x; ++x)
        count += glm::distance(glm::vec3(at(x, y)), glm::vec3(255, 140, 25)) < 40 ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(count_orange(at.width / 4, at.width * 2 / 5, 0), 100);
  EXPECT_GT(count_orange(at.width * 2 / 5, at.width * 3 / 5, at.height / 2), 100);
}

TEST(Viewer, SaysWhyItCannotStart) {
  Process server({"posecast", "serve", demo::MannequinFolder(), "--port", "0", "--websocket", "127.0.0.1:0"});
  Process viewer({"viewer", server.WaitForLine("listening on "), "nowhere"});
  EXPECT_EQ(viewer.Wait(), 1);
  EXPECT_THAT(viewer.err(), HasSubstr("there is no world 'nowhere'"));

  Process over_websocket({"viewer", server.WaitForLine("WebSockets on ws://"), "nowhere", "--transport=websocket"});
  EXPECT_EQ(over_websocket.Wait(), 1);
  EXPECT_THAT(over_websocket.err(), HasSubstr("there is no world 'nowhere'"));
}

}  // namespace
}  // namespace posecast::test
