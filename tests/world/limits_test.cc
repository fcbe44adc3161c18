// What a world does at its limits, and with arguments that no working game would pass.
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

TEST(WorldLimits, ObstaclesThatACallRemovesMakeRoomForThoseThatItAdds) {
  TestCharacter character(R"("pose": "A")");
  World& world = character.world();
  std::vector<Obstacle> full(100'000, {.radius = 1});
  for (size_t i = 0; i < full.size(); ++i) full[i].name = std::to_string(i);
  ASSERT_THAT(world.SetObstacles(full), IsOk());

  const std::vector<Obstacle> added = {{.name = "new", .radius = 1}, {.name = "0", .radius = 1}};
  const auto is_too_many = Fails(absl::StatusCode::kResourceExhausted, "at most 100000 obstacles");
  EXPECT_THAT(world.SetObstacles(added), is_too_many);
  EXPECT_THAT(world.SetObstacles(added, std::vector<std::string>{"0", "0"}), is_too_many);
  EXPECT_THAT(world.SetObstacles(added, std::vector<std::string>{"1"}), IsOk());
}

TEST(WorldLimits, AReloadWithoutACatalogIsRefused) {
  TestCharacter character(R"("pose": "A")");
  EXPECT_THAT(character.world().Reload(nullptr), Fails(absl::StatusCode::kInvalidArgument, "edition"));
}

}  // namespace
}  // namespace posecast::test
