// Tests the C calls that ask about a world: a character's state, hits, locations and meshes.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <glm/gtc/type_ptr.hpp>

#include "bindings/c_game_server.h"

namespace posecast::test {
namespace {

// Returns each hit as its character and its hitbox, such as "1 ball", with commas between the hits.
std::string DescribeHits(const posecast_hit_answer& answer) {
  std::string text = answer.message;
  for (const posecast_hit& hit : CopyItems<posecast_hit>(answer.hits))
    text += (text.empty() ? "" : ", ") + std::to_string(hit.character) + ' ' + hit.hitbox;
  return text;
}

TEST_P(CGameServer, AStateHasWindowsCurvesAClipAndAParent) {
  const uint64_t marcher = SpawnMarcher();
  const uint64_t follower = Spawn();
  SendJson(follower, R"({"follow": {"parent": 1, "socket": "tip"}})");
  Step(5);
  EXPECT_EQ(Get(follower).parent, marcher);
  EXPECT_STREQ(Get(follower).clip, "");

  const posecast_state state = Get(marcher);
  EXPECT_STREQ(state.clip, "march");
  EXPECT_NEAR(state.clip_time, 0.4, 1e-6);
  EXPECT_FALSE(state.is_limp);
  const posecast_open_window window = CopyItems<posecast_open_window>(state.windows).at(0);
  EXPECT_STREQ(window.name, "guard");
  EXPECT_STREQ(window.source, "march");
  EXPECT_EQ(window.kind, POSECAST_CUE);
  EXPECT_NEAR(window.progress, (0.4 - 0.35) / (0.55 - 0.35), 1e-4);
  EXPECT_EQ(window.weight, 1);
  const posecast_named_number curve = CopyItems<posecast_named_number>(state.curves).at(0);
  EXPECT_STREQ(curve.name, "effort");
  EXPECT_NEAR(curve.number, 4, 1e-4);
}

TEST_P(CGameServer, EachRayOfABatchHasItsOwnFilterAndAnswer) {
  for (const uint32_t index : {0, 1, 2}) Spawn({.groups = 1U << index, .placement = At({3.0 * index, 0, 1})});
  Step();
  posecast_hit_query ray{.size = sizeof ray, .shape = POSECAST_PIERCING_RAY};
  Store(Point({-2, 1, 1}), ray.origin);
  Store(Direction({1, 0, 0}), ray.direction);
  const uint64_t third = 3;
  const std::array<const char*, 2> groups = {"head", "tail"};
  std::vector queries(8, ray);
  queries[0].shape = POSECAST_RAY;
  queries[1].shape = 9;
  queries[2].length = Length(5);
  queries[3].ignore = 1;
  queries[3].ignored = &third;
  queries[3].ignored_count = 1;
  queries[4].groups = 0b101;
  queries[5].shape = POSECAST_RAY;
  queries[5].radius = Length(0.8);
  queries[5].hitbox_groups = queries[6].hitbox_groups = groups.data();
  queries[5].hitbox_group_count = 1;
  queries[6].hitbox_group_count = 2;

  posecast_list list{};
  POSECAST_EXPECT_DONE(find_hits_batch, queries.data(), queries.size(), &list);
  const auto answers = CopyItems<posecast_hit_answer>(list);
  ASSERT_EQ(answers.size(), queries.size());
  EXPECT_EQ(DescribeHits(answers[0]), "1 ball");
  EXPECT_EQ(DescribeHits(answers[1]), "there is no shape of query 9");
  EXPECT_EQ(DescribeHits(answers[2]), "1 ball, 2 ball");
  EXPECT_EQ(DescribeHits(answers[3]), "2 ball");
  EXPECT_EQ(DescribeHits(answers[4]), "1 ball, 3 ball");
  EXPECT_EQ(DescribeHits(answers[5]), "1 crown");
  EXPECT_THAT(answers[6].message, testing::HasSubstr("tail"));
  EXPECT_EQ(DescribeHits(answers[7]), "1 ball, 2 ball, 3 ball");
  for (size_t i = 0; i < answers.size(); ++i) EXPECT_EQ(answers[i].code == POSECAST_OK, i != 1 && i != 6) << i;

  const posecast_hit hit = CopyItems<posecast_hit>(answers[0].hits).at(0);
  EXPECT_TRUE(IsAt(hit.point, {-0.5, 1, 1}));
  EXPECT_LT(glm::distance(glm::make_vec3(hit.normal), Direction({-1, 0, 0})), 1e-4);
  EXPECT_NEAR(hit.distance, Length(1.5), Length(1e-4));
  POSECAST_EXPECT_DONE(find_hits_batch, nullptr, 0, &list);
  EXPECT_EQ(list.count, 0);
}

TEST_P(CGameServer, ACapsuleReachesItsEnd) {
  Spawn({.placement = At({3, 0, 1})});
  Step();
  posecast_hit_query query{.size = sizeof query, .shape = POSECAST_OVERLAP, .radius = Length(0.3)};
  Store(Point({-5, 1, 1}), query.origin);
  Store(Point({2.25, 1, 1}), query.end);
  const auto count_hits = [&] {
    posecast_list hits{};
    POSECAST_EXPECT_DONE(find_hits, &query, &hits);
    return hits.count;
  };
  EXPECT_EQ(count_hits(), 0);
  query.shape = POSECAST_CAPSULE;
  EXPECT_EQ(count_hits(), 1);
  query.radius = Length(0.2);
  EXPECT_EQ(count_hits(), 0);
}

TEST_P(CGameServer, LocateFindsJointsSocketsAndHitboxesNowAndInThePast) {
  // A quarter turn to the character's left takes +Z to +X. In a left-handed engine, it is a negative turn about up.
  posecast_placement start = At({1, 0, 5});
  const double half = GetParam().axes == POSECAST_AXES_POSECAST ? std::sqrt(0.5) : -std::sqrt(0.5);
  Store(Direction({0, half, 0}), start.rotation);
  start.rotation[3] = std::sqrt(0.5);
  const uint64_t id = SpawnMarcher({.placement = start});
  Step(6);

  const char* const root = "root";
  const std::array<const char*, 2> sockets = {"tip", "hilt"};
  constexpr uint32_t kSize = sizeof(posecast_locate_query);
  const std::array queries = {posecast_locate_query{kSize, 1, id, 0, {}, &root, 1, sockets.data(), 2},
                              posecast_locate_query{kSize, 0, 99}, posecast_locate_query{kSize, 0, id, 0.2},
                              posecast_locate_query{kSize, 0, id, 0, {2, 3, 0.5}}};
  posecast_list list{};
  POSECAST_EXPECT_DONE(locate, queries.data(), queries.size(), &list);
  const auto found = CopyItems<posecast_location>(list);
  ASSERT_EQ(found.size(), 4);
  EXPECT_TRUE(IsAt(found[0].placement.position, {2, 0, 5}));
  const posecast_placement joint = CopyItems<posecast_placement>(found[0].joints).at(0);
  EXPECT_TRUE(IsAt(joint.position, {2, 0, 5}));
  EXPECT_NEAR(std::abs(glm::dot(glm::make_vec4(joint.rotation), glm::make_vec4(start.rotation))), 1, 1e-5);
  EXPECT_TRUE(IsAt(CopyItems<posecast_placement>(found[0].sockets).at(0).position, {2, 1, 2}));
  EXPECT_TRUE(IsAt(CopyItems<posecast_placement>(found[0].sockets).at(1).position, {2, 1, 4.4}));
  EXPECT_TRUE(IsAt(CopyItems<posecast_placement>(found[0].hitboxes).at(1).position, {2, 2, 5}));
  EXPECT_EQ(found[1].code, POSECAST_NOT_FOUND);
  EXPECT_THAT(found[1].message, testing::HasSubstr("99"));
  EXPECT_TRUE(IsAt(found[2].placement.position, {1.6, 0, 5}));
  EXPECT_EQ(found[2].hitboxes.count, 0);
  EXPECT_TRUE(IsAt(found[3].placement.position, {1.3, 0, 5}));
}

TEST_P(CGameServer, AWorldCanKeepNoHistory) {
  for (const int32_t has_history_seconds : {0, 1}) {
    ASSERT_EQ(Reopen({.has_history_seconds = has_history_seconds}), POSECAST_OK);
    Spawn();
    Step(8);
    const posecast_hit_query query{.size = sizeof query, .shape = POSECAST_OVERLAP, .seconds_ago = 0.5};
    posecast_list hits{};
    EXPECT_EQ(POSECAST_ON_WORLD(find_hits, &query, &hits), has_history_seconds ? POSECAST_OUT_OF_RANGE : POSECAST_OK);
  }
}

TEST_P(CGameServer, AMeshIsInTheHandlesAxes) {
  const uint64_t id = Spawn({.graph = "mannequin"});
  Step();
  const posecast_mesh* mesh = nullptr;
  posecast_stream* stream = nullptr;
  if (local_ != nullptr) {
    EXPECT_EQ(posecast_world_mesh(local_, 99, &mesh), POSECAST_NOT_FOUND);
    ASSERT_EQ(posecast_world_mesh(local_, id, &mesh), POSECAST_OK);
  } else {
    const posecast_stream_options options{.size = sizeof options, .axes = GetParam().axes};
    const posecast_scene* scene = nullptr;
    ASSERT_EQ(posecast_stream_open(Address().c_str(), world_name_.c_str(), &options, &stream), POSECAST_OK);
    ASSERT_EQ(posecast_stream_wait(stream, 1, 60, &scene), POSECAST_OK);
    ASSERT_TRUE(HoldsSoon([&] { return posecast_stream_mesh(stream, id, &mesh) == POSECAST_OK && mesh != nullptr; }));
  }
  double top = 0;
  for (const posecast_mesh_part& part : CopyItems<posecast_mesh_part>(mesh->parts)) {
    for (const posecast_vertex& vertex : std::span(part.vertices, part.vertex_count))
      top = std::max(top, glm::dot(glm::dvec3(glm::make_vec3(vertex.position)), Direction({0, 1, 0})));
  }
  EXPECT_NEAR(top, Length(1.8), Length(0.1));
  posecast_stream_close(stream);
}

}  // namespace
}  // namespace posecast::test
