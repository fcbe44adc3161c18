// Hit queries against brute force: whatever `Locate` shows must be found, however far a recipe moves a body.
#include <random>
#include <set>

#include <fmt/core.h>

#include "harness/gltf_writer.h"
#include "harness/worlds.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

constexpr double kRadius = 0.1;
constexpr const char* kSpheres = R"("sockets": {"grip": {"joint": "hand"}},
    "hitboxes": {"foot": {"joint": "foot_l", "radius": 0.1}, "hand": {"joint": "hand", "position": [0.3, 0, 0], "radius": 0.1},
                 "head": {"joint": "head", "radius": 0.1}, "probe": {"joint": "b", "radius": 0.1}})";

// Each of these poses takes a body far from where its clips alone would. Only the last scales a hitbox.
const std::vector<std::string> kFarPoses = {
    R"({"layers": {"base": "Travel", "layers": [{"pose": "Travel", "additive": {}}, {"pose": "Travel", "additive": {}},
                                                {"pose": "B", "additive": {}}, {"pose": "Bend", "additive": {}}]}})",
    R"j({"transform": {"pose": "Twist", "joint": "root", "translation": "far"}})j",
    R"j({"transform": {"pose": "Bend", "joint": "forearm", "translation": "far", "space": "model"}})j",
    R"j({"transform": {"pose": "Turn", "joint": "hips", "translation": "far", "replace": true}})j",
    R"j({"feet": {"pose": "A", "hips": "hips", "max_height": 20, "feet": [{"joint": "foot_l", "height": "far.y"}]}})j",
    R"j({"machine": {"initial": "a", "states": {
          "a": {"pose": {"transform": {"pose": "Nod", "joint": "neck", "translation": "far"}}}, "b": {"pose": "Turn"}},
        "transitions": [{"from": "a", "to": "b", "exit_time": 0.3, "duration": 0.4},
                        {"from": "b", "to": "a", "exit_time": 0.2, "duration": 0.3}]}})j",
    R"j({"transform": {"pose": "Twist", "joint": "spine", "scale": "1 + abs(far.x)"}})j"};

class BroadPhase : public testing::Test {
 protected:
  static std::shared_ptr<const graph::Catalog> FarGraphs() {
    const PuppetFolder folder(R"("pose": "A")", kSpheres);
    for (size_t i = 0; i < kFarPoses.size(); ++i)
      folder.AddGraph(fmt::format("far{}", i), R"("parameters": {"far": {"type": "vector"}}, "pose": )" + kFarPoses[i]);
    return folder.Load();
  }

  double Any(double least, double most) { return std::uniform_real_distribution(least, most)(random); }
  glm::dvec3 AnyPoint(double spread) { return {Any(-spread, spread), Any(-spread, spread), Any(-spread, spread)}; }

  void Tick() {
    for (const CharacterId id : world.characters()) {
      std::vector<Command> commands = {SetParameter{"far", AnyPoint(8)}};
      if (id % 2 == 0 && id <= kLeaders)
        commands.emplace_back(Place{{AnyPoint(15), Turn(Any(0, 360), kY)}, Any(0, 1) < 0.2});
      ASSERT_THAT(world.Send(id, commands), IsOk());
    }
    world.Step();
  }

  Moment AnyMoment() {
    const uint64_t to = world.tick() - random() % 3;
    const uint64_t span = random() % 4;
    return {to - span, to, Any(0, span == 1 ? 2 : 1)};
  }

  static constexpr CharacterId kLeaders = 21;
  std::mt19937 random{16};
  World world = NewWorld(FarGraphs(), 20);
};

TEST_F(BroadPhase, FindsEveryHitboxThatLocateShows) {
  for (CharacterId id = 1; id <= kLeaders + 7; ++id) {
    ASSERT_THAT(world.Spawn({.graph = fmt::format("far{}", id % kFarPoses.size()), .placement = {AnyPoint(15)}}),
                IsOk());
    if (id > kLeaders) {
      ASSERT_THAT(world.Send(id, {{Follow{id - 4, "grip", {AnyPoint(3)}}}}), IsOk());
    }
  }
  for (int tick = 0; tick < 8; ++tick) Tick();

  const std::vector<std::string> names = {"foot", "hand", "head", "probe"};
  for (int round = 0; round < 30; ++round, Tick()) {
    const Moment moment = AnyMoment();
    const Overlap sphere{AnyPoint(10), 6};
    std::set<std::pair<CharacterId, std::string>> in_sphere;
    const std::vector<Hit> hits = world.FindHits({sphere, moment}).value();
    for (const Hit& hit : hits) in_sphere.emplace(hit.character, hit.hitbox);

    for (const CharacterId id : world.characters()) {
      const Location location = world.Locate({.character = id, .when = moment, .hitboxes = true}).value();
      for (size_t i = 0; i < names.size(); ++i) {
        SCOPED_TRACE(fmt::format("round {}, character {}, {}", round, id, names[i]));
        const glm::dvec3 centre = location.hitboxes.at(i).position;
        const glm::dvec3 direction = glm::normalize(AnyPoint(1));
        const auto is_it = testing::Field(&Hit::character, id);
        ASSERT_THAT(world.FindHits({Overlap{centre, 0}, moment}).value(),
                    testing::Contains(testing::AllOf(is_it, testing::Field(&Hit::hitbox, names[i]))));
        ASSERT_THAT(world.FindHits({Ray{centre - 40.0 * direction, direction, 80, 0, true}, moment}).value(),
                    testing::Contains(is_it));
        const double gap = glm::distance(centre, sphere.centre) - sphere.radius - kRadius;
        if (id % kFarPoses.size() != kFarPoses.size() - 1 && std::abs(gap) > 1e-3) {
          ASSERT_EQ(in_sphere.contains({id, names[i]}), gap < 0);
        }
      }
    }
  }
}

TEST(AMoment, CannotMixTicksThatAreFarApart) {
  const auto catalog = PuppetFolder(R"("pose": "A")", kSpheres).Load();
  const auto after_a_second = [&](const WorldOptions& options) {
    World world = NewWorld(catalog, options);
    while (world.tick() < 30) world.Step();
    return world;
  };
  // The coarsest default tier is sent every third tick, and three more may be late.
  const World usual = after_a_second({});
  EXPECT_THAT(usual.FindHits({Ray(), Moment{24, 30, 0.5}}), IsOk());
  EXPECT_THAT(usual.FindHits({Ray(), Moment{23, 30, 0.5}}), Fails(kOutOfRange, "max_moment_ticks"));
  EXPECT_THAT(usual.Locate({1, Moment{2, 30, 0.5}}), Fails(kOutOfRange, "max_moment_ticks"));

  EXPECT_THAT(usual.FindHits({Ray(), Moment{20, 21, 4}}), IsOk());
  EXPECT_THAT(usual.FindHits({Ray(), Moment{20, 21, 4.5}}), Fails(kOutOfRange, "3.5 ticks past its second"));

  const World strict = after_a_second({.max_moment_ticks = 1});
  EXPECT_THAT(strict.FindHits({Ray(), Moment{29, 30, 0.5}}), IsOk());
  EXPECT_THAT(strict.FindHits({Ray(), Moment{28, 30, 0.5}}), Fails(kOutOfRange, "max_moment_ticks"));
}

TEST(AProp, StopsNoShotWhileItIsHeldUnlessItAsksForHitboxes) {
  const PuppetFolder folder(R"("pose": "A")", kSpheres);
  folder.Write("stick.glb", GltfWriter().Glb(R"("skins": [{"joints": [0, 1, 2, 3]}],
      "nodes": [{"name": "a", "children": [1]}, {"name": "b", "translation": [0, 0.3, 0], "children": [2]},
                {"name": "c", "translation": [0, 0.4, 0], "children": [3]}, {"name": "d", "translation": [0, 0.3, 0]}])"));
  folder.Write("stick.rig.json", R"({"model": "stick.glb"})");
  folder.Write("guard.rig.json", R"({"model": "stick.glb", "fit_hitboxes": "skeleton"})");
  for (const std::string rig : {"stick", "guard"}) {
    TestCharacter holder(folder);
    World& world = holder.world();
    const CharacterId prop = world.Spawn({.placement = {{0.8, 1.4, 0}}, .rig = rig}).value();
    const HitQuery shot{Ray{{0.8, 1.9, 5}, -kZ}};
    EXPECT_THAT(holder.Step().world().FindHits(shot).value(), SizeIs(1)) << rig;
    ASSERT_THAT(world.Send(prop, {{Follow{holder.id(), "grip"}}}), IsOk());
    EXPECT_THAT(holder.Step().world().FindHits(shot).value(), SizeIs(rig == "guard" ? 1 : 0)) << rig;
  }
}

}  // namespace
}  // namespace posecast::test
