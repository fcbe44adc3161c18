// How morph weights, scale and switched parts reach clients, in each encoding.
#include <absl/strings/str_replace.h>

#include "harness/pose_distance.h"
#include "harness/streamed_world.h"
#include "support/graphs/face.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

class StreamedBodies : public testing::TestWithParam<Encoding> {
 protected:
  static Subscription Watching(uint32_t tier = 0) {
    return {
        .interest = {.finest_tier = tier}, .encoding = GetParam(), .recipe_version = kRecipeVersion, .morphs = true};
  }

  // Returns the bytes that a second of the graph's stream takes, once it has settled.
  static size_t BytesOf(const PuppetFolder& folder) {
    StreamedWorld venue(folder.Load(), {.tick_rate = 10});
    venue.Spawn();
    TestSubscriber& watcher = venue.Join(Watching());
    venue.Tick(40);
    watcher.Forget();
    venue.Tick(10);
    return watcher.bytes();
  }
};

TEST_P(StreamedBodies, MorphWeightsArrive) {
  const FaceFolder folder(R"("parameters": {"x": {"type": "float"}},
                             "pose": {"morphs": {"pose": "Blink", "set": {"smile": "x"}}})");
  StreamedWorld venue(folder.Load(), {.tick_rate = 10});
  const CharacterId id = venue.Spawn();
  TestSubscriber& watcher = venue.Join(Watching());
  for (int tick = 0; tick < 10; ++tick) {
    const float smile = tick % 3 == 0 ? 0 : 0.1f * static_cast<float>(tick);
    venue.Send(id, SetParameter{"x", static_cast<double>(smile)});
    venue.Tick();
    // "smile" moves its vertex by 3 cm, so a thirtieth of its weight is the tier's 1 mm.
    EXPECT_THAT(watcher.last().characters.at(0)->morph_weights,
                testing::Pointwise(testing::FloatNear(0.02), {0.1f * static_cast<float>(tick), smile, 0.25f}))
        << tick;
  }
}

TEST_P(StreamedBodies, WeightsThatAreStillCostNothing) {
  const FaceFolder plain(R"("pose": "Stare")");
  plain.Write("face.gltf",
              absl::StrReplaceAll(FaceGltf(), {{"\"targets\"", "\"unused\""}, {"\"weights\"", "\"extras\""}}));
  const size_t at_rest = BytesOf(FaceFolder(R"("pose": "Stare")"));
  // A plain frame stands by itself, so it repeats each weight that is not at rest.
  if (GetParam() == Encoding::kPoses) {
    EXPECT_EQ(BytesOf(FaceFolder(R"("pose": {"morphs": {"pose": "Stare", "set": {"smile": "0.7"}}})")), at_rest);
  }
  EXPECT_EQ(at_rest, BytesOf(plain));
}

TEST_P(StreamedBodies, TheErrorBoundHoldsAtEveryScale) {
  StreamedWorld venue(PuppetFolder(R"("pose": {"blend": {"from": "Bend", "to": "Twist", "by": 0.4}})").Load(),
                      {.tick_rate = 47});
  const CharacterId id = venue.Spawn();
  TestSubscriber& watcher = venue.Join(Watching());
  for (const double scale : {1.0, 0.05, 1.3, 20.0, 1.0}) {
    venue.Send(id, SetScale{scale});
    for (int tick = 0; tick < 12; ++tick) {
      venue.Tick();
      // Recipes have no bound in metres: their error grows with the character.
      const double bound = 0.001 * (GetParam() == Encoding::kRecipes ? std::max(scale, 1.0) : 1);
      ASSERT_LE(PoseDistance(venue.world, watcher.last()), bound) << scale;
      EXPECT_EQ(watcher.last().characters.at(0)->scale, static_cast<float>(scale));
    }
  }
}

TEST_P(StreamedBodies, SwitchedPartsArriveAsBodyGroups) {
  StreamedWorld venue(FaceFolder(R"("pose": "Stare")").Load(), {.tick_rate = 10});
  const CharacterId id = venue.Spawn();
  venue.Send(id, ShowPart{"hat"});
  venue.Send(id, ShowPart{"face", false});
  venue.Tick(2);
  TestSubscriber& latecomer = venue.Join(Watching());
  venue.Tick();
  EXPECT_THAT(latecomer.last().characters.at(0)->facts->body_groups,
              ElementsAre(testing::Pair("face", 0), testing::Pair("hat", 1)));
  const Command unknown = ShowPart{"cape"};
  EXPECT_THAT(venue.world.Send(id, {&unknown, 1}), Fails(absl::StatusCode::kNotFound, "'cape'"));
}

INSTANTIATE_TEST_SUITE_P(Encodings, StreamedBodies,
                         testing::Values(Encoding::kPoses, Encoding::kPlain, Encoding::kRecipes));

TEST(StreamedMorphs, AreDroppedInFarTiersAndForClientsThatDoNotAsk) {
  StreamedWorld venue(FaceFolder(R"("pose": "Grin")").Load(), {.tick_rate = 10});
  venue.Spawn();
  TestSubscriber& far = venue.Join({.interest = {.finest_tier = 3}, .morphs = true});
  TestSubscriber& older = venue.Join();
  venue.Tick(8);
  const Frame& updated =
      *std::ranges::find_if(far.frames(), [](const Frame& frame) { return !frame.characters.empty(); });
  EXPECT_THAT(updated.characters[0]->morph_weights, ElementsAre(0, 0, 0.25));
  EXPECT_THAT(older.last().characters.at(0)->morph_weights, ElementsAre(0, 0, 0.25));
}

}  // namespace
}  // namespace posecast::test
