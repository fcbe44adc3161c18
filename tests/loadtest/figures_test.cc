// Tests the parts of the load test that need no server: thresholds, percentiles, ramps, the search, checks and reports.
#include "posecast/loadtest/capacity.h"
#include "posecast/loadtest/metrics/recorder.h"
#include "posecast/loadtest/verify/checks.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;
using namespace loadtest;  // NOLINT(google-build-using-namespace): nearly every name here is from there.

bool Meets(const std::string& threshold, const Figures& figures) {
  return Threshold::Parse(threshold).value().Judge(figures).is_met;
}

TEST(Thresholds, CompareInTheirUnits) {
  const Figures figures = {{"frame_age.p99", 0.05}, {"late_ticks", 0.5}, {"server_memory.max", 1.04e9}};
  for (const char* met : {"frame_age.p99<=50ms", "frame_age.p99 < 0.051 s", "frame_age.p99>49999us", "late_ticks<1%",
                          "server_memory.max<1GiB"})
    EXPECT_TRUE(Meets(met, figures)) << met;
  for (const char* unmet : {"frame_age.p99<50ms", "late_ticks<=0", "server_memory.max<1GB", "hit_time.p99<1s"})
    EXPECT_FALSE(Meets(unmet, figures)) << unmet;
}

TEST(Thresholds, OneThatCouldMeanAnythingElseIsRefused) {
  EXPECT_THAT(Threshold::Parse("frame_ag.p99<50ms"), Fails(kInvalidArgument, "did you mean 'frame_age'"));
  EXPECT_THAT(Threshold::Parse("frame_age<50ms"), Fails(kInvalidArgument, ".p99"));
  EXPECT_THAT(Threshold::Parse("errors.p99<1"), Fails(kInvalidArgument, "no percentiles"));
  EXPECT_THAT(Threshold::Parse("frame_age.p99<50"), Fails(kInvalidArgument, "us, ms, s"));
  EXPECT_THAT(Threshold::Parse("frame_age.p99<50mm"), Fails(kInvalidArgument, "us, ms, s"));
  EXPECT_THAT(Threshold::Parse("frame_age.p99"), Fails(kInvalidArgument, "in quotes"));
}

TEST(MetricRecorders, GivePercentilesThatAreAtMostAHundredthTooHigh) {
  MetricRecorder recorder;
  recorder.Add(Metric::kFrameAge, 1e6);
  recorder.Check(absl::UnavailableError("while warming up"));
  recorder.EndWarmUp();
  for (int i = 1; i <= 1000; ++i) recorder.Add(Metric::kFrameAge, i);
  recorder.Add(Metric::kLateTicks, 1);
  recorder.Add(Metric::kLateTicks, 0, 3);
  const Figures figures = recorder.total();
  EXPECT_NEAR(figures.at("frame_age.p50"), 502.5, 2.5);
  EXPECT_NEAR(figures.at("frame_age.p99"), 995, 5);
  EXPECT_EQ(figures.at("frame_age.mean"), 500.5);
  EXPECT_EQ(figures.at("frame_age.max"), 1000);
  EXPECT_EQ(figures.at("late_ticks"), 25);
  EXPECT_EQ(figures.at("errors"), 1);
  EXPECT_FALSE(figures.contains("hit_time.p99"));
}

TEST(Ramps, GoStraightFromPointToPoint) {
  const Ramp ramp = Ramp::Parse({"10", "20:1", "30:0.5"}).value();
  for (const auto& [seconds, share] : {std::pair(-1.0, 0.0), {5, 0.5}, {15, 1}, {25, 0.75}, {99, 0.5}})
    EXPECT_EQ(ramp.ShareAt(seconds), share);
  EXPECT_THAT(Ramp::Parse({"10", "5"}), Fails(kInvalidArgument, "'5'"));
  EXPECT_THAT(Ramp::Parse({"10:2"}), Fails(kInvalidArgument, "'10:2'"));
}

TEST(Capacity, IsFoundWithinATenthFromAboveOrBelow) {
  for (const int holds : {90, 1000, 7777}) {
    const auto run = [&](const Scenario& scenario) {
      return Report{.figures = {{"size", scenario.characters}}, .verdicts = {{.is_met = scenario.characters <= holds}}};
    };
    const Report report = FindCapacity({}, Growth::kCharacters, run, [](const Trial&) {}).value();
    EXPECT_TRUE(report.has_passed());
    EXPECT_GE(1.1 * report.figures.at("size"), holds);
  }
}

TEST(Capacity, FailsIfNoLoadPasses) {
  const auto run = [](const Scenario&) { return Report{.verdicts = {{.is_met = false}}}; };
  const Report report = FindCapacity({}, Growth::kCharacters, run, [](const Trial&) {}).value();
  EXPECT_FALSE(report.has_passed());
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("No load")));
}

TEST(Checks, NoticeAnEventThatIsLostRepeatedOrChanged) {
  StreamedWorld venue(StreamTestCatalog(), {.tick_rate = 8});
  const std::vector ids = {venue.Spawn(), venue.Spawn()};
  venue.Tick(2);
  TestSubscriber& watcher = venue.Join();
  venue.Tick();
  ReportedEvents reported(10);
  const auto is_right = [&](const Frame& frame) {
    const ReceivedEvents received = ReceivedEvents::Of(frame, 2, ids);
    return reported.Expected(received) == received.events;
  };
  Frame frame = watcher.last();
  ASSERT_EQ(FormatEvents(frame.events), "3:beat 3:beat");
  EXPECT_FALSE(is_right(frame));
  reported.Add(3, venue.world.Report().events);
  EXPECT_TRUE(is_right(frame));
  frame.events.back().payload = "{}";
  EXPECT_FALSE(is_right(frame));
  frame.events.pop_back();
  EXPECT_FALSE(is_right(frame));
  frame = watcher.last();
  frame.events.push_back(frame.events.back());
  EXPECT_FALSE(is_right(frame));
}

TEST(Checks, CoverTheEventsButNotThePoseOfACharacterThatIsLoading) {
  StreamedWorld venue(StreamTestCatalog(), {.tick_rate = 8});
  const std::vector ids = {venue.Spawn(), venue.Spawn(), venue.Spawn()};
  venue.Tick(2);
  TestSubscriber& watcher = venue.Join();
  venue.Tick();
  ReportedEvents reported(10);
  reported.Add(3, venue.world.Report().events);

  // The second character holds an old pose, and the third has never been posed.
  Frame frame = watcher.last();
  frame.loading = {ids[1], ids[2]};
  frame.characters.pop_back();
  EXPECT_EQ(IdsInView(frame), ids);
  EXPECT_TRUE(CanComparePose(frame, *frame.characters.at(0)));
  EXPECT_FALSE(CanComparePose(frame, *frame.characters.at(1)));

  const ReceivedEvents whole = ReceivedEvents::Of(frame, 2, ids);
  EXPECT_THAT(whole.events, SizeIs(venue.world.Report().events.size()));
  EXPECT_TRUE(reported.Expected(whole) == whole.events);
  ASSERT_EQ(frame.events.back().character, ids[2]);
  frame.events.pop_back();
  const ReceivedEvents lacking = ReceivedEvents::Of(frame, 2, ids);
  EXPECT_FALSE(reported.Expected(lacking) == lacking.events);
}

TEST(Checks, NoticeAJointThatIsACentimetreOff) {
  StreamedWorld venue(StreamTestCatalog(), {.tick_rate = 8});
  venue.Spawn({3, 0, 4});
  venue.Tick(2);
  const CharacterFrame& character = *venue.Join().last().characters.at(0);
  const LocateQuery query = MakeLocateQuery(character);
  Location truth = venue.world.Locate(query).value();
  EXPECT_TRUE(ComparePose(character, Encoding::kPoses, truth).is_allowed);
  truth.joints.back().position.x += 0.01;
  EXPECT_FALSE(ComparePose(character, Encoding::kPoses, truth).is_allowed);
  EXPECT_NEAR(ComparePose(character, Encoding::kPoses, truth).metres, 0.01, 0.001);
}

TEST(Reports, KeepNamesAsText) {
  const std::string name = "<script>\"&\x1b[2J\xff";
  const Report report{.scenario = {{"graph", name}}, .notes = {name}, .trials = {{.failure = name}}};
  EXPECT_THAT(ToHtml(report), testing::AllOf(HasSubstr("&lt;script&gt;"), Not(HasSubstr("<script"))));
  EXPECT_THAT(ToTable(report) + CompareReports(report, {}), Not(HasSubstr("\x1b")));
  EXPECT_THAT(FromJson(ToJson(report)).value().scenario.at(0).second, testing::StartsWith("<script>\"&\x1b[2J"));
}

TEST(Reports, AreComparedByTheirChange) {
  const Report before = FromJson(ToJson({.figures = {{"tick_time.p99", 0.004}}})).value();
  EXPECT_THAT(CompareReports(before, {.figures = {{"tick_time.p99", 0.005}}}),
              testing::ContainsRegex("tick_time.p99 +4.00 ms +5.00 ms +\\+25"));
  EXPECT_THAT(FromJson("{}"), Fails(kInvalidArgument, "not a report"));
}

}  // namespace
}  // namespace posecast::test
