#include <array>
#include <filesystem>
#include <fstream>
#include <memory>

#include <glm/gtc/type_ptr.hpp>
#include <gmock/gmock.h>

#include "harness/folders.h"
#include "posecast/c/client.h"
#include "posecast/c/world.h"
#include "support/process.h"

namespace posecast::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

std::string DemoFolder() { return BuildFolder() / "share/posecast/demo"; }

template <typename Item>
const Item& ItemOf(const posecast_list& list, size_t index) {
  return *reinterpret_cast<const Item*>(static_cast<const char*>(list.items) + index * list.stride);
}

// With a mannequin that is halfway through a swing.
struct Arena {
  explicit Arena(posecast_axes axes, const posecast_placement& placement = {}) {
    EXPECT_EQ(posecast_world_open(DemoFolder().c_str(), nullptr, axes, &world), POSECAST_OK);
    const posecast_new_character character{.size = sizeof character, .graph = "mannequin", .placement = placement};
    EXPECT_EQ(posecast_world_spawn(world, &character, &hero), POSECAST_OK);
    const posecast_command swing{sizeof swing, POSECAST_SET_TRIGGER, hero, "swing"};
    EXPECT_EQ(posecast_world_send(world, &swing, 1, nullptr), POSECAST_OK);
    for (int tick = 0; tick < 15; ++tick) EXPECT_EQ(posecast_world_step(world, &report), POSECAST_OK);
    EXPECT_EQ(posecast_world_pose(world, hero, &pose), POSECAST_OK);
    EXPECT_EQ(posecast_world_rig(world, hero, &rig), POSECAST_OK);
  }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { posecast_world_close(world); }

  glm::mat4 Matrix(size_t joint) const { return glm::make_mat4(pose->joint_matrices + 16 * joint); }

  posecast_world* world = nullptr;
  uint64_t hero = 0;
  const posecast_report* report = nullptr;
  const posecast_pose* pose = nullptr;
  const posecast_rig* rig = nullptr;
};

TEST(CLibraries, ExportOnlyWhatTheirHeadersHave) {
  for (const std::string name : {"client", "player", "world"}) {
    const std::string library = "libposecast_" + name + (name == "player" ? ".so" : "_c.so");
    const std::string exported =
        Shell("nm -D --defined-only -j " + library + " | grep -v asan | sort", BuildFolder() / "lib");
    EXPECT_THAT(exported, HasSubstr("posecast_" + name + "_error"));
    EXPECT_EQ(exported, Shell("grep -o 'posecast_[a-z_]*(' " + name + ".h | tr -d '(' | sort",
                              SourceFolder() / "sdk/bindings/c/posecast/c"));
  }
  EXPECT_EQ(Shell("ldd libposecast_player.so libposecast_world_c.so | grep -c grpc", BuildFolder() / "lib"), "0\n");
}

TEST(CLibraries, StillExportAllThatTheyEverDid) {
  const std::string pinned = SourceFolder() / "sdk/bindings/c/symbols.txt";
  const std::string exported =
      "nm -D --defined-only -j libposecast_client_c.so libposecast_player.so libposecast_world_c.so | grep ^posecast_";
  EXPECT_THAT(Shell("cat " + pinned), HasSubstr("posecast_world_open\n"));
  // A new one is added to the file, and none is ever taken out.
  EXPECT_EQ(Shell(exported + " | LC_ALL=C sort | diff - " + pinned, BuildFolder() / "lib"), "");
}

// A struct or an enum that may grow is pinned without its closing brace.
TEST(CLibraries, StillDeclareAllThatTheyEverDid) {
  const std::string declared = Shell(R"(sed 's|//.*||' common.h scene.h client.h player.h world.h | tr -s ' \n' ' ')",
                                     SourceFolder() / "sdk/bindings/c/posecast/c");
  std::ifstream pinned(SourceFolder() / "sdk/bindings/c/declarations.txt");
  ASSERT_TRUE(pinned.is_open());
  for (std::string line; std::getline(pinned, line);) EXPECT_TRUE(declared.find(line) != std::string::npos) << line;
}

TEST(CLibraries, PosesComeInEachEnginesAxes) {
  const Arena own(POSECAST_AXES_POSECAST);
  for (const posecast_axes axes : {POSECAST_AXES_GODOT, POSECAST_AXES_UNITY, POSECAST_AXES_UNREAL}) {
    const Arena other(axes);
    const float unit = axes == POSECAST_AXES_UNREAL ? 100 : 1;
    for (size_t joint = 0; joint < own.pose->joint_count; ++joint) {
      const glm::vec3 at = own.Matrix(joint)[3];
      glm::vec3 expected(axes == POSECAST_AXES_UNITY ? -at.x : at.x, at.y, at.z);
      if (axes == POSECAST_AXES_UNREAL) expected = unit * glm::vec3(at.z, -at.x, at.y);
      EXPECT_LT(glm::distance(glm::vec3(other.Matrix(joint)[3]), expected), 1e-5 * unit);

      // An engine that chains the local transforms comes to the same place.
      glm::vec3 chained(0.0f);
      for (int link = static_cast<int>(joint); link >= 0;
           link = ItemOf<posecast_joint>(other.rig->joints, link).parent) {
        const auto& [translation, rotation, scale] = other.pose->local[link];
        chained = glm::make_vec3(translation) +
                  glm::quat(rotation[3], glm::make_vec3(rotation)) * (glm::make_vec3(scale) * chained);
      }
      EXPECT_LT(glm::distance(chained, expected), 1e-4 * unit);
      EXPECT_NEAR(glm::determinant(other.Matrix(joint)) / glm::determinant(own.Matrix(joint)), 1, 1e-3);
    }
  }
}

TEST(CLibraries, PlacementsAndRaysAreInThoseAxesToo) {
  // Unreal's quarter turn about +Z is to the right, which is +Y.
  const Arena arena(POSECAST_AXES_UNREAL, {{500, 0, 0}, {0, 0, std::sqrt(0.5), std::sqrt(0.5)}});
  const posecast_command roll{.size = sizeof roll, .kind = POSECAST_PLAY, .character = arena.hero, .text = "roll"};
  ASSERT_EQ(posecast_world_send(arena.world, &roll, 1, nullptr), POSECAST_OK);
  const posecast_report* report = nullptr;
  for (int tick = 0; tick < 12; ++tick) ASSERT_EQ(posecast_world_step(arena.world, &report), POSECAST_OK);
  const auto& movement = ItemOf<posecast_movement>(report->movements, 0);
  EXPECT_NEAR(movement.placement.position[0], 500, 1);
  EXPECT_GT(movement.placement.position[1], 50);
  EXPECT_GT(movement.root_motion.position[0], 1);

  const posecast_hit_query down{
      .size = sizeof down, .origin = {500, movement.placement.position[1], 300}, .direction = {0, 0, -1}, .radius = 20};
  posecast_list hits{};
  ASSERT_EQ(posecast_world_find_hits(arena.world, &down, &hits), POSECAST_OK);
  ASSERT_EQ(hits.count, 1);
  EXPECT_NEAR(ItemOf<posecast_hit>(hits, 0).distance, 200, 100);
}

TEST(CLibraries, StructsOfEarlierAndLaterVersionsAreTaken) {
  const Arena arena(POSECAST_AXES_POSECAST);
  struct Later {
    posecast_command known;
    double added;
  };
  const auto set = [&](const char* name) { return Later{{sizeof(Later), POSECAST_SET_FLOAT, arena.hero, name}, 0}; };
  std::array commands = {set("forward"), set("pitch")};
  EXPECT_EQ(posecast_world_send(arena.world, &commands[0].known, 2, nullptr), POSECAST_OK);
  commands[1].added = 1;
  EXPECT_EQ(posecast_world_send(arena.world, &commands[0].known, 2, nullptr), POSECAST_INVALID_ARGUMENT);
  EXPECT_THAT(posecast_world_error(), HasSubstr("later than this library"));

  posecast_new_character earlier{
      .size = offsetof(posecast_new_character, variation), .graph = "mannequin", .variation = "unread"};
  uint64_t id = 0;
  EXPECT_EQ(posecast_world_spawn(arena.world, &earlier, &id), POSECAST_OK);
  earlier.size = 0;
  EXPECT_EQ(posecast_world_spawn(arena.world, &earlier, &id), POSECAST_INVALID_ARGUMENT);
}

TEST(CLibraries, EachRunOfCommandsHasItsOwnCode) {
  const Arena arena(POSECAST_AXES_POSECAST);
  constexpr uint32_t kSize = sizeof(posecast_command);
  const std::array commands = {posecast_command{kSize, POSECAST_SET_RATE, arena.hero},
                               posecast_command{kSize, 99, arena.hero}, posecast_command{kSize, POSECAST_SET_RATE, 5},
                               posecast_command{kSize, POSECAST_JSON, arena.hero, nullptr, R"({"groups": 2})"}};
  std::array<posecast_code, 4> codes{};
  EXPECT_EQ(posecast_world_send(arena.world, commands.data(), 4, codes.data()), POSECAST_INVALID_ARGUMENT);
  EXPECT_THAT(codes,
              ElementsAre(POSECAST_INVALID_ARGUMENT, POSECAST_INVALID_ARGUMENT, POSECAST_NOT_FOUND, POSECAST_OK));
  const posecast_report* report = nullptr;
  const posecast_state* state = nullptr;
  ASSERT_EQ(posecast_world_step(arena.world, &report), POSECAST_OK);
  ASSERT_EQ(posecast_world_get(arena.world, arena.hero, &state), POSECAST_OK);
  EXPECT_EQ(state->rate, 1);
}

TEST(CLibraries, NullsAndUnknownNumbersAreRefused) {
  const Arena arena(POSECAST_AXES_POSECAST);
  posecast_world* world = nullptr;
  posecast_stream* stream = nullptr;
  const posecast_pose* pose = nullptr;
  const posecast_stream_options options{.size = sizeof options, .encoding = -1};
  for (const posecast_code code :
       {posecast_world_open(nullptr, nullptr, 0, &world), posecast_world_open(".", nullptr, 4, &world),
        posecast_world_step(nullptr, nullptr), posecast_world_step(arena.world, nullptr),
        posecast_world_send(arena.world, nullptr, 1, nullptr), posecast_world_load_snapshot(arena.world, 0, nullptr, 1),
        posecast_control_delete_world(nullptr), posecast_stream_pose(nullptr, 1, &pose),
        posecast_stream_open("", "", &options, &stream)})
    EXPECT_EQ(code, POSECAST_INVALID_ARGUMENT);
  EXPECT_EQ(posecast_world_pose(arena.world, 2, &pose), POSECAST_NOT_FOUND);
  posecast_world_close(nullptr);
  posecast_control_close(nullptr);
  posecast_stream_close(nullptr);
}

TEST(CLibraries, ACallIsTriedAgainForAsLongAsItsOptionsSay) {
  auto server = std::make_unique<Process>(std::vector<std::string>{"posecast", "serve", DemoFolder(), "--port", "0"});
  const std::string address = server->WaitForLine("listening on ");
  posecast_control* control = nullptr;
  posecast_control_options options{.size = sizeof options, .retry_seconds = -1};
  EXPECT_EQ(posecast_control_open(address.c_str(), "arena", &options, &control), POSECAST_INVALID_ARGUMENT);
  options.retry_seconds = 3;
  ASSERT_EQ(posecast_control_open(address.c_str(), "arena", &options, &control), POSECAST_OK);
  const std::unique_ptr<posecast_control, void (*)(posecast_control*)> closer(control, posecast_control_close);
  ASSERT_EQ(posecast_control_create_world(control, nullptr), POSECAST_OK);

  server.reset();
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(posecast_control_despawn(control, 1), POSECAST_UNAVAILABLE);
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::seconds(3));
}

TEST(CLibraries, TheSampleFollowsAWorldThatTheyControl) {
  Process server({"posecast", "serve", DemoFolder(), "--port", "0"});
  const std::string address = server.WaitForLine("listening on ");
  posecast_control* control = nullptr;
  ASSERT_EQ(posecast_control_open(address.c_str(), "arena", nullptr, &control), POSECAST_OK);
  const std::unique_ptr<posecast_control, void (*)(posecast_control*)> closer(control, posecast_control_close);
  ASSERT_EQ(posecast_control_create_world(control, nullptr), POSECAST_OK);
  EXPECT_EQ(posecast_control_create_world(control, nullptr), POSECAST_ALREADY_EXISTS);
  const posecast_new_character character{.size = sizeof character, .graph = "mannequin"};
  posecast_command walk{.size = sizeof walk, .kind = POSECAST_SET_FLOAT, .name = "forward", .number = 1.4};
  ASSERT_EQ(posecast_control_spawn(control, &character, &walk.character), POSECAST_OK);
  ASSERT_EQ(posecast_control_send(control, &walk, 1, nullptr), POSECAST_OK);

  const std::string output = Shell("c_client " + address);
  EXPECT_THAT(output, ContainsRegex("step .*left"));
  EXPECT_THAT(output, ContainsRegex("in state ground, its head is 1[4-6][0-9] cm up"));
}

}  // namespace
}  // namespace posecast::test
