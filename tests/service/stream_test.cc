// A client's stream from a server, over a connection that may be slow or break.
#include "harness/proxy.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/service/server.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

// Runs a server that has a stepped world at 8 Hz, in which character 1 exists from tick 1.
class StreamTest : public testing::Test {
 protected:
  StreamTest() { StartWorld(); }

  void StartWorld() {
    control = ControlClient(server->address());
    ASSERT_THAT(control.CreateWorld("w", {.tick_rate = 8, .stepped = true, .exposed_curves = {"glow"}}), IsOk());
    ASSERT_THAT(control.Spawn("w", {"main"}), IsOk());
    Step();
  }

  uint64_t Step(int ticks = 1) {
    for (; ticks > 1; --ticks) EXPECT_THAT(control.Step("w"), IsOk());
    return control.Step("w").value();
  }

  static std::string StoryUntil(Stream& stream, uint64_t tick) {
    return FormatEvents(stream.WaitForTick(tick).value()->events());
  }

  std::unique_ptr<Server> server = Server::Start(StreamTestCatalog(), 0).value();
  ControlClient control{server->address()};
};

TEST_F(StreamTest, ReconnectsAndResumesWithNoEventLostOrRepeated) {
  for (const Encoding encoding : {Encoding::kPoses, Encoding::kRecipes}) {
    Proxy proxy(server->address());
    Stream stream = Subscribe(proxy.address(), {.world = "w", .encoding = encoding}).value();
    EXPECT_EQ(StoryUntil(stream, Step(5)), "3:beat 5:[guard");
    proxy.Freeze(true);
    Step(3);
    proxy.Cut();
    Step(12);
    proxy.Freeze(false);
    EXPECT_EQ(StoryUntil(stream, 21), "13:guard] 19:beat 21:[guard");
    EXPECT_EQ(stream.statistics().reconnections, 1);
    ASSERT_THAT(control.DeleteWorld("w"), IsOk());
    StartWorld();
  }
}

TEST_F(StreamTest, NoticesThatTheWorldIsANewOne) {
  Stream stream = Subscribe(server->address(), {"w"}).value();
  ASSERT_THAT(stream.WaitForTick(Step(5)).value()->windows(), SizeIs(1));
  const int port = std::stoi(server->address().substr(server->address().find(':') + 1));
  server.reset();
  server = Server::Start(StreamTestCatalog(), port).value();
  StartWorld();
  const Scene& scene = *stream.WaitForTick(Step(19)).value();
  EXPECT_TRUE(scene.is_new_world());
  EXPECT_THAT(scene.left(), ElementsAre(1));
  EXPECT_THAT(scene.entered(), ElementsAre(1));
  EXPECT_THAT(FormatEvents(scene.events()), testing::ContainsRegex("^[0-9]+:guard]~"));
  EXPECT_THAT(scene.windows(), IsEmpty());
}

TEST_F(StreamTest, GivesUpInTheEndAndEndsItsWindows) {
  Stream stream = Subscribe(server->address(), {.world = "w", .reconnect_seconds = 0.2}).value();
  ASSERT_THAT(stream.WaitForTick(Step(5)), IsOk());
  server.reset();
  EXPECT_EQ(stream.WaitForTick(99).status().code(), kUnavailable);
  EXPECT_EQ(FormatEvents(stream.Advance(1).events()), "6:guard]~");
}

TEST_F(StreamTest, KeepsClipsOnDiskAndFetchesADamagedOneAgain) {
  const TempFolder cache;
  const auto downloaded = [&] {
    Stream stream =
        Subscribe(server->address(), {.world = "w", .encoding = Encoding::kRecipes, .clip_cache = cache.path()})
            .value();
    const Character& character = *stream.WaitForTick(1).value()->Find(1);
    EXPECT_THAT(character.FindJoint("b").value_or(glm::mat4(0))[3], IsAt(0, 1, 0));
    return stream.statistics().clip_bytes;
  };
  EXPECT_GT(downloaded(), 0);
  EXPECT_EQ(downloaded(), 0);
  const std::filesystem::path file = *std::filesystem::directory_iterator(cache.path());
  const uint64_t size = std::filesystem::file_size(file);
  std::filesystem::resize_file(file, size - 1);
  EXPECT_EQ(downloaded(), size);
  EXPECT_EQ(downloaded(), 0);
}

TEST_F(StreamTest, CarriesInterestRulesAndMarks) {
  for (const double x : {20, 50, 60})
    ASSERT_THAT(control.Spawn("w", {.graph = "main", .placement = {{x, 0, 0}}}), IsOk());
  ASSERT_THAT(control.SetView("w", "ann", ViewRule{.hidden = {4}}), IsOk());
  EXPECT_THAT(control.SetView("w", "ann", ViewRule{Interest{.radius = -1}}), Fails(kInvalidArgument, "radius"));
  ASSERT_THAT(control.Send("w", 3, {KeepFullDetail{}}), IsOk());
  Step(2);
  Stream stream = Subscribe(server->address(), {.world = "w", .interest = {.radius = 100}, .name = "ann"}).value();
  const Scene* scene = stream.WaitForTick(3).value();
  const auto tier = [](uint32_t number) { return testing::Property(&Character::tier, number); };
  EXPECT_THAT(scene->characters(), ElementsAre(tier(0), tier(1), tier(0)));
  EXPECT_THAT(scene->Find(1)->facts().curves, ElementsAre(testing::Pair("glow", 0.25)));

  stream.SetInterest({.radius = 5, .around = 2});
  while (scene->characters().size() == 3) scene = stream.WaitForTick(Step()).value();
  EXPECT_THAT(scene->left(), ElementsAre(1, 3));
}

}  // namespace
}  // namespace posecast::test
