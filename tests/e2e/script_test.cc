// `posecast simulate` with the commands that a world handles, rather than a graph.

#include <absl/strings/str_split.h>
#include <absl/strings/substitute.h>
#include <nlohmann/json.hpp>

#include "posecast/v1/command.pb.h"
#include "support/graphs/puppet.h"
#include "support/matchers.h"
#include "support/process.h"

namespace posecast::test {
namespace {

// The parameter is the flags that choose a stream, or nothing.
class Scripts : public testing::TestWithParam<std::vector<std::string>> {
 protected:
  // Runs a script of 9 ticks with these further members, and returns its trace. It keeps the errors in `errors`.
  std::vector<nlohmann::json> Simulate(const std::string& members) {
    folder.Write("script.json", R"({"tick_rate": 10, "ticks": 9, )" + members + "}");
    std::vector<std::string> arguments = {"posecast", "simulate", "main.graph.json", "--script", "script.json"};
    arguments.insert(arguments.end(), GetParam().begin(), GetParam().end());
    Process process(arguments, folder.path());
    const int status = process.Wait();
    errors = WithoutProgress(process.err());
    EXPECT_EQ(status != 0, !errors.empty());
    std::vector<nlohmann::json> trace;
    for (const absl::string_view line : absl::StrSplit(process.out(), '\n', absl::SkipEmpty()))
      trace.push_back(nlohmann::json::parse(line));
    return trace;
  }

  static glm::dvec3 PositionIn(const nlohmann::json& tick) {
    const auto [x, y, z] = tick.at("position").get<std::array<double, 3>>();
    return {x, y, z};
  }

  const PuppetFolder folder{
      R"("parameters": {"walks": {"type": "bool"}}, "pose": {"machine": {"initial": "idle",
           "states": {"idle": {"pose": "A"}, "walk": {"pose": "Travel"}},
           "transitions": [{"from": "idle", "to": "walk", "when": "walks"}]}})",
      R"("sockets": {"seat": {"joint": "root", "position": [0, 2, 0]}, "tip": {"joint": "head"}},
         "clips": {"Travel": {"root_motion": true, "tracks": [{"events": [{"time": 0.1, "end": 0.3, "cue": "blade"}]}]}})"};
  std::string errors;
};

TEST_P(Scripts, MoveBindAndAttachTheCharacter) {
  const std::vector<nlohmann::json> trace = Simulate(R"(
      "blackboards": {"squad": {"walks": true}},
      "extras": [{"rig": "puppet.rig.json", "placement": {"position": [5, 0, 0]}},
                 {"graph": "main.graph.json", "blackboards": ["squad"]}],
      "commands": [{"tick": 1, "place": {"position": [1, 0, 3], "teleport": true}},
                   {"tick": 3, "bind": "squad", "apply_root_motion": false},
                   {"tick": 8, "follow": {"parent": 2, "socket": "seat"}}])");
  ASSERT_THAT(trace, SizeIs(10)) << errors;
  EXPECT_THAT(PositionIn(trace[1]), IsWithin(2e-3, glm::dvec3(1, 0, 3)));
  // The extra that walks from the start has had events by now, which are not this character's.
  for (int tick = 0; tick <= 2; ++tick) EXPECT_THAT(trace[tick]["events"], IsEmpty());
  EXPECT_EQ(trace[2]["states"]["main"], "idle");
  EXPECT_EQ(trace[3]["states"]["main"], "walk");
  EXPECT_THAT(PositionIn(trace[7]), IsWithin(2e-3, glm::dvec3(1, 0, 3)));
  EXPECT_THAT(PositionIn(trace[8]), IsWithin(2e-3, glm::dvec3(5, 2, 0)));
}

TEST_P(Scripts, HaveBlackboardsWithValuesForAnyOfTheirGraphs) {
  const auto write_graph = [&](const std::string& parameter) {
    folder.AddGraph(parameter, absl::Substitute(R"(
        "parameters": {"$0": {"type": "bool"}}, "pose": {"machine": {"initial": "off",
        "states": {"off": {"pose": "A"}, "on": {"pose": "A"}},
        "transitions": [{"from": "off", "to": "on", "when": "$0"}]}})",
                                                parameter));
  };
  write_graph("waves");
  write_graph("ducks");
  const std::vector<nlohmann::json> trace = Simulate(R"(
      "blackboards": {"squad": {"waves": true, "ducks": true}},
      "extras": [{"graph": "waves.graph.json", "blackboards": ["squad"]}],
      "commands": [{"tick": 2, "change_graph": {"graph": "ducks.graph.json"}}, {"tick": 5, "bind": "squad"}])");
  ASSERT_THAT(trace, SizeIs(10)) << errors;
  EXPECT_EQ(trace[4]["states"]["main"], "off");
  EXPECT_EQ(trace[5]["states"]["main"], "on");

  Simulate(R"("blackboards": {"squad": {"wlaks": true}})");
  EXPECT_THAT(errors, HasSubstr("there is no parameter 'wlaks'; did you mean 'walks'?"));
}

TEST_P(Scripts, TakeARateAsANumberOrAsItsStruct) {
  const auto position_at_the_end = [&](const std::string& rate) {
    return PositionIn(Simulate(R"("commands": [{"tick": 1, "set": {"walks": true}, "rate": )" + rate + "}]").at(9));
  };
  const glm::dvec3 at_half_rate = position_at_the_end("0.5");
  EXPECT_GT(glm::length(at_half_rate), 0.1);
  EXPECT_THAT(position_at_the_end("1"), IsWithin(4e-3, 2.0 * at_half_rate));
  EXPECT_EQ(position_at_the_end(R"({"rate": 0.5})"), at_half_rate);
}

TEST_P(Scripts, PushARagdoll) {
  const std::vector<nlohmann::json> trace = Simulate(R"("commands": [
      {"tick": 1, "start_ragdoll": {"impulse": [300, 0, 0]}}, {"tick": 5, "stop_ragdoll": {"duration": 0.2}}])");
  ASSERT_THAT(trace, SizeIs(10)) << errors;
  EXPECT_GT(PositionIn(trace[4]).x, 0.3);
  EXPECT_EQ(PositionIn(trace[9]), PositionIn(trace[5]));
}

TEST_P(Scripts, HaveAKeyForEveryCommand) {
  for (int i = 0; i < v1::Command::descriptor()->field_count(); ++i) {
    const std::string key(v1::Command::descriptor()->field(i)->name());
    Simulate(R"("commands": [{"tick": 1, ")" + key + R"(": []}])");
    EXPECT_THAT(errors, HasSubstr("error: '" + key + "' must be "));
  }
}

TEST_P(Scripts, SayWhereTheWorldRefusedACommand) {
  Simulate("\"commands\": [{\"tick\": 2,\n \"bind\": \"sqaud\"}], \"blackboards\": {\"squad\": {}}");
  EXPECT_THAT(errors, HasSubstr("script.json:2:10: error: on tick 2, there is no blackboard 'sqaud'"));
}

INSTANTIATE_TEST_SUITE_P(Via, Scripts,
                         testing::Values(std::vector<std::string>{}, std::vector<std::string>{"--via", "poses"},
                                         std::vector<std::string>{"--via", "poses", "--transport", "websocket"},
                                         std::vector<std::string>{"--via", "recipes", "--transport", "udp"}));

}  // namespace
}  // namespace posecast::test
