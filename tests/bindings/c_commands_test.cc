// Tests the C calls that set a world up: graphs, spawns, blackboards, the ground and obstacles.

#include <array>
#include <string>

#include <glm/gtc/type_ptr.hpp>

#include "bindings/c_game_server.h"

namespace posecast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StrEq;

// Returns the item of `list` that is called `name`.
template <typename Item>
Item ItemCalled(const posecast_list& list, const std::string& name) {
  for (const Item& item : CopyItems<Item>(list)) {
    if (item.name == name) return item;
  }
  ADD_FAILURE() << "nothing is called " << name;
  return {};
}

TEST_P(CGameServer, GraphsAreListedAndAdded) {
  posecast_list list{};
  POSECAST_EXPECT_DONE(graphs, &list);
  const auto dummy = ItemCalled<posecast_graph>(list, "dummy");
  EXPECT_EQ(ItemCalled<posecast_parameter>(dummy.parameters, "wind").type, POSECAST_VECTOR);
  EXPECT_THAT(CopyItems<const char*>(dummy.slots), ElementsAre(StrEq("held")));
  EXPECT_THAT(CopyItems<const char*>(dummy.layers), ElementsAre(StrEq("top")));
  EXPECT_EQ(dummy.variations.count, 0);

  const char* const json =
      R"({"rig": "dummy.rig.json", "pose": {"graph": {"path": "no.graph.json", "fallback": "march"}}})";
  // The server is shared, and keeps the graphs that other tests have added.
  const std::string name = "added" + world_name_;
  POSECAST_EXPECT_DONE(add_graph, name.c_str(), json, &list);
  EXPECT_THAT(CopyItems<const char*>(list), ElementsAre(HasSubstr("so the fallback plays")));
  const uint64_t id = Spawn({.graph = name.c_str()});
  Step();
  EXPECT_STREQ(Get(id).clip, "march");
  EXPECT_EQ(POSECAST_ON_WORLD(add_graph, "bad", R"({"rig": "dummy.rig.json", "pose": "marhc"})", &list),
            POSECAST_INVALID_ARGUMENT);
  EXPECT_THAT(Error(), HasSubstr("marhc"));
}

TEST_P(CGameServer, ASpawnTakesParametersAndMayIgnoreRootMotion) {
  std::array values = {Command(POSECAST_SET_BOOL, 0, "go", 1), Command(POSECAST_SET_VECTOR, 0, "wind")};
  values[1].placement = At({1, 2, 3});
  const uint64_t mover = Spawn({.game_id = 77, .parameters = values.data(), .parameter_count = 2});
  const uint64_t still = Spawn({.parameters = values.data(), .parameter_count = 1, .ignores_root_motion = 1});
  const auto movements = CopyItems<posecast_movement>(Step(4).movements);
  EXPECT_TRUE(IsAt(movements.at(1).root_motion.position, {0, 0, 0.2}));
  EXPECT_TRUE(IsAt(Get(still).placement.position, {0, 0, 0}));
  const posecast_state state = Get(mover);
  // It appeared on the first tick, took its transition on the second, and has marched for two.
  EXPECT_TRUE(IsAt(state.placement.position, {0, 0, 0.4}));
  EXPECT_TRUE(IsAt(ItemCalled<posecast_parameter>(state.parameters, "wind").position, {1, 2, 3}));
  EXPECT_EQ(state.game_id, 77);

  values[0].kind = POSECAST_SET_RATE;
  const posecast_new_character bad{
      .size = sizeof bad, .graph = "dummy", .parameters = values.data(), .parameter_count = 1};
  uint64_t id = 0;
  EXPECT_EQ(POSECAST_ON_WORLD(spawn, &bad, &id), POSECAST_INVALID_ARGUMENT);
  EXPECT_THAT(Error(), HasSubstr("sets a parameter"));
}

TEST_P(CGameServer, CharactersOfOneSeedDrawTheSameNumbers) {
  posecast_list warnings{};
  POSECAST_EXPECT_DONE(add_graph, "dice", R"json({"rig": "dummy.rig.json",
      "pose": {"values": {"pace": "latch(random(0.5, 1.5))"}, "clip": {"name": "march", "speed": "pace"}}})json",
                       &warnings);
  const std::array ids = {Spawn({.graph = "dice"}), Spawn({.graph = "dice", .seed = 1}), Spawn({.graph = "dice"}),
                          Spawn({.graph = "dice", .has_seed = 1}), Spawn({.graph = "dice", .has_seed = 1})};
  Step(3);
  const auto time_of = [&](size_t index) { return Get(ids[index]).clip_time; };
  // The default seed is the character's id, and the first character's is 1.
  EXPECT_EQ(time_of(0), time_of(1));
  EXPECT_NE(time_of(0), time_of(2));
  EXPECT_EQ(time_of(3), time_of(4));
  EXPECT_NE(time_of(3), time_of(0));
}

TEST_P(CGameServer, ABlackboardDrivesTheCharactersThatAreBoundToIt) {
  std::array values = {Command(POSECAST_SET_VECTOR, 0, "wind"), Command(POSECAST_SET_ID, 0, "mood")};
  values[0].placement = At({1, 2, 3});
  values[1].text = "calm";
  POSECAST_EXPECT_DONE(write_blackboard, "weather", values.data(), 2);
  posecast_list read{};
  POSECAST_EXPECT_DONE(read_blackboard, "weather", &read);
  EXPECT_STREQ(CopyItems<posecast_parameter>(read).at(0).text, "calm");
  EXPECT_TRUE(IsAt(CopyItems<posecast_parameter>(read).at(1).position, {1, 2, 3}));

  const char* const weather = "weather";
  const uint64_t early = Spawn({.blackboards = &weather, .blackboard_count = 1});
  const uint64_t late = Spawn();
  Send(Command(POSECAST_BIND, late, "weather"));
  Step();
  EXPECT_THAT(CopyItems<const char*>(Get(early).blackboards), ElementsAre(StrEq("weather")));
  Send(Command(POSECAST_UNBIND, early, "weather"));
  values[0].placement = At({4, 5, 6});
  POSECAST_EXPECT_DONE(write_blackboard, "weather", values.data(), 1);
  Step();
  EXPECT_TRUE(IsAt(ItemCalled<posecast_parameter>(Get(early).parameters, "wind").position, {1, 2, 3}));
  EXPECT_TRUE(IsAt(ItemCalled<posecast_parameter>(Get(late).parameters, "wind").position, {4, 5, 6}));

  POSECAST_EXPECT_DONE(delete_blackboard, "weather");
  EXPECT_EQ(POSECAST_ON_WORLD(read_blackboard, "weather", &read), POSECAST_NOT_FOUND);
  EXPECT_THAT(CopyItems<const char*>(Get(late).blackboards), IsEmpty());
}

TEST_P(CGameServer, RagdollsLandOnTheGroundUnlessThereIsNone) {
  const auto drop = [&](const posecast_world_options& options) {
    EXPECT_EQ(Reopen(options), POSECAST_OK) << Error();
    const uint64_t id = Spawn({.graph = "mannequin"});
    SendJson(id, R"({"start_ragdoll": {}})");
    Step(20);
    const posecast_state state = Get(id);
    EXPECT_TRUE(state.is_limp);
    return glm::dot(glm::make_vec3(state.placement.position), Direction({0, 1, 0}));
  };
  EXPECT_NEAR(drop({.ground = Length(-1)}), Length(-1), Length(0.1));
  EXPECT_LT(drop({.has_no_ground = 1}), Length(-10));
}

TEST_P(CGameServer, RagdollsLandOnObstacles) {
  // The box's top is at a height of 1 m, the sphere's at 2 m, and the triangle's at 3 m.
  constexpr uint32_t kSize = sizeof(posecast_obstacle);
  const std::array<glm::vec3, 3> corners = {Point({-9, 2, -5}), Point({0, 2, 9}), Point({9, 2, -5})};
  const std::array<uint32_t, 3> indices = {0, 1, 2};
  std::array obstacles = {
      posecast_obstacle{kSize, "box", At({0, 0.5, 0})},
      posecast_obstacle{.size = kSize, .name = "ball", .placement = At({100, -48, 0}), .radius = Length(50)},
      posecast_obstacle{.size = kSize,
                        .name = "sheet",
                        .placement = At({0, 1, 100}),
                        .vertices = &corners[0].x,
                        .vertex_count = 3,
                        .indices = indices.data(),
                        .index_count = 3}};
  Store(glm::abs(Point({4, 0.5, 3})), obstacles[0].half_extents);
  POSECAST_EXPECT_DONE(set_obstacles, obstacles.data(), 3, nullptr, 0);
  for (const glm::dvec3& point : {glm::dvec3(0, 1.1, 0), glm::dvec3(100, 2.1, 0), glm::dvec3(0, 3.1, 100)})
    SendJson(Spawn({.graph = "mannequin", .placement = At(point)}), R"({"start_ragdoll": {}})");
  const auto height_of = [&](uint64_t id) {
    return glm::dot(glm::make_vec3(Get(id).placement.position), Direction({0, 1, 0})) / Length(1);
  };
  Step(25);
  for (const uint64_t id : {1, 2, 3}) EXPECT_NEAR(height_of(id), id, 0.15);

  const char* const box = "box";
  POSECAST_EXPECT_DONE(set_obstacles, nullptr, 0, &box, 1);
  Step(20);
  EXPECT_NEAR(height_of(1), 0, 0.15);
  obstacles[0].half_extents[0] = -1;
  EXPECT_EQ(POSECAST_ON_WORLD(set_obstacles, obstacles.data(), 1, nullptr, 0), POSECAST_INVALID_ARGUMENT);
}

TEST_P(CGameServer, ArraysThatAreNullAreRefusedByName) {
  const char* const nothing = nullptr;
  const posecast_obstacle obstacle{.size = sizeof obstacle, .name = "sheet", .vertex_count = 3};
  const posecast_view_rule rule{.size = sizeof rule, .hidden_count = 1};
  const auto expect_refused = [&](posecast_code code, const std::string& message) {
    EXPECT_EQ(code, POSECAST_INVALID_ARGUMENT);
    EXPECT_EQ(Error(), message);
  };
  posecast_list list{};
  expect_refused(POSECAST_ON_WORLD(set_obstacles, &obstacle, 1, nullptr, 0), "the vertices are null");
  expect_refused(POSECAST_ON_WORLD(set_obstacles, nullptr, 0, &nothing, 1), "one of the names to remove is null");
  expect_refused(POSECAST_ON_WORLD(write_blackboard, "weather", nullptr, 1), "the commands are null");
  expect_refused(POSECAST_ON_WORLD(locate, nullptr, 1, &list), "the queries are null");
  expect_refused(POSECAST_ON_WORLD(set_view, "ann", &rule), "the hidden characters are null");
  expect_refused(Reopen({.tier_count = 1}), "the tiers are null");
}

}  // namespace
}  // namespace posecast::test
