// End-to-end tests of the subcommands that work on files: inspect, sample, check and simulate.
#include <sstream>

#include <nlohmann/json.hpp>

#include "support/graphs/puppet.h"
#include "support/matchers.h"
#include "support/process.h"

namespace posecast::test {
namespace {

using Json = nlohmann::json;

class Commands : public testing::Test {
 protected:
  // Runs `posecast` in the folder, keeps its output in `out` and `err`, and returns its exit status.
  int Run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "posecast");
    Process process(std::move(arguments), folder.path());
    const int status = process.Wait();
    out = process.out();
    err = WithoutProgress(process.err());
    return status;
  }

  // Parses each line of the last run's output as JSON.
  std::vector<Json> Lines() const {
    std::vector<Json> lines;
    std::istringstream text(out);
    for (std::string line; std::getline(text, line);) lines.push_back(Json::parse(line));
    return lines;
  }

  static glm::dvec3 Position(const Json& json) {
    const auto xyz = json.at("position").get<std::array<double, 3>>();
    return {xyz[0], xyz[1], xyz[2]};
  }

  const PuppetFolder folder{
      R"("parameters": {"go": {"type": "trigger"}}, "pose": {"machine": {"initial": "idle",
           "states": {"idle": {"pose": "A"}, "walk": {"pose": "Travel"}},
           "transitions": [{"from": "idle", "to": "walk", "when": "go"}, {"from": "walk", "to": "idle", "exit_time": 1}]}})",
      R"("sockets": {"hat": {"joint": "head", "position": [0, 0.2, 0]}},
         "clips": {"Travel": {"root_motion": true, "tracks": [{"events": [{"time": 0.1, "cue": "step", "payload": {"n": 1}}]}]}})"};
  std::string out;
  std::string err;
};

TEST_F(Commands, InspectListsJointsAndClips) {
  ASSERT_EQ(Run({"inspect", "puppet.glb", "--json"}), 0);
  EXPECT_THAT(Lines().at(0)["joints"], SizeIs(18));
  EXPECT_EQ(Lines().at(0)["clips"][1]["duration"], 2);
  ASSERT_EQ(Run({"inspect", "puppet.rig.json"}), 0);
  EXPECT_THAT(out, testing::AllOf(HasSubstr("└ head  socket 'hat'"), HasSubstr("2.00 m, 0 degrees")));
}

TEST_F(Commands, SampleKeepsRootMotionInThePoseAndDoesNotLoop) {
  ASSERT_EQ(Run({"sample", "puppet.rig.json", "--clip", "Travel", "--time", "0.25", "--time", "3"}), 0);
  EXPECT_THAT(Position(Lines().at(0)["joints"]["head"]), IsAt(0, 1.6, 0.5));
  EXPECT_THAT(Position(Lines().at(1)["joints"]["head"]), IsAt(0, 1.6, 2));
}

TEST_F(Commands, CheckPrintsEveryErrorAndFails) {
  EXPECT_EQ(Run({"check", "."}), 0);
  EXPECT_EQ(out, "");
  folder.AddGraph("bad", R"("pose": {"blend": {"from": "E", "to": "A", "by": "x"}})");
  EXPECT_EQ(Run({"check", "bad.graph.json"}), 1);
  EXPECT_THAT(out,
              testing::AllOf(HasSubstr("bad.graph.json:2:28: error: "), HasSubstr("bad.graph.json:2:51: error: ")));
}

TEST_F(Commands, SimulateGivesTheSameTraceThroughAServer) {
  folder.Write("script.json",
               R"({"tick_rate": 10, "ticks": 4, "sockets": ["hat"], "commands": [{"tick": 2, "set": {"go": true}}]})");
  ASSERT_EQ(Run({"simulate", "main.graph.json", "--script", "script.json"}), 0) << err;
  const std::vector<Json> trace = Lines();
  ASSERT_THAT(trace, SizeIs(5));
  EXPECT_EQ(trace[1]["states"]["main"], "idle");
  EXPECT_EQ(trace[2]["states"]["main"], "walk");
  EXPECT_EQ(trace[3]["events"][0]["payload"]["n"], 1);
  EXPECT_THAT(Position(trace[4]), IsAt(0, 0, 0.4));
  EXPECT_THAT(Position(trace[4]["sockets"]["hat"]), IsAt(0, 1.8, 0));
  ASSERT_EQ(Run({"simulate", "main.graph.json", "--script", "script.json", "--via", "plain"}), 0) << err;
  EXPECT_EQ(Lines(), trace);
}

TEST_F(Commands, SimulatePrintsTheSameOverEitherTransport) {
  folder.Write("script.json",
               R"({"tick_rate": 10, "ticks": 8, "sockets": ["hat"], "commands": [{"tick": 2, "set": {"go": true}}]})");
  const auto run = [&](const std::string& via, const std::string& transport) {
    return Run({"simulate", "main.graph.json", "--script", "script.json", "--via", via, "--transport", transport});
  };
  for (const std::string via : {"plain", "poses", "recipes"}) {
    ASSERT_EQ(run(via, "grpc"), 0) << err;
    const std::vector<Json> trace = Lines();
    ASSERT_THAT(trace, SizeIs(9));
    ASSERT_EQ(run(via, "websocket"), 0) << err;
    EXPECT_EQ(Lines(), trace) << via;
  }
  EXPECT_EQ(run("poses", "pigeon"), 2);
  EXPECT_THAT(err, HasSubstr("grpc,udp,websocket"));
  EXPECT_EQ(Run({"simulate", "main.graph.json", "--script", "script.json", "--transport", "websocket"}), 2);
  EXPECT_THAT(err, HasSubstr("--transport requires --via"));
}

TEST_F(Commands, EveryBitOfAScriptsSeedCounts) {
  folder.AddGraph("dice",
                  R"json("values": {"roll": "random()"}, "pose": {"clip": {"name": "Travel", "speed": "roll"}})json");
  const auto run_with = [&](const std::string& seed) {
    folder.Write("script.json", R"({"tick_rate": 10, "ticks": 3, "seed": )" + seed + "}");
    return Run({"simulate", "dice.graph.json", "--script", "script.json"}) == 0 ? out : err;
  };
  const std::string highest = run_with("18446744073709551615");
  EXPECT_THAT(highest, HasSubstr(R"("tick": 3)"));
  EXPECT_EQ(run_with("18446744073709551615"), highest);
  EXPECT_THAT(run_with("18446744073709551614"), testing::AllOf(HasSubstr(R"("tick": 3)"), testing::Ne(highest)));
  for (const std::string seed : {"18446744073709551616", "-1", "0.5"})
    EXPECT_THAT(run_with(seed), HasSubstr("a whole number from 0 to 2^64 - 1"));
}

TEST_F(Commands, ExitOneForBadInputAndTwoForAWrongCommandLine) {
  EXPECT_EQ(Run({"inspect", "gone.glb"}), 1);
  EXPECT_EQ(err, "gone.glb: error: there is no such file\n");
  EXPECT_EQ(Run({"sample", "puppet.glb", "--clip", "A", "--time", "nan"}), 2);
  EXPECT_EQ(Run({}), 2);
}

TEST_F(Commands, SimulateExplainsWhyATransitionWaits) {
  folder.Write("script.json", R"({"tick_rate": 10, "ticks": 1})");
  ASSERT_EQ(Run({"simulate", "main.graph.json", "--script", "script.json", "--explain"}), 0) << err;
  const std::vector<Json> trace = Lines();
  EXPECT_EQ(trace.at(1)["explain"]["weights"][1], Json::parse(R"({"clip": "A", "weight": 1, "time": 0.1})"));
  EXPECT_EQ(
      trace.at(1)["explain"]["transitions"],
      Json::parse(
          R"([{"machine": "main", "index": 0, "from": "idle", "to": "walk", "holds": [], "fails": ["go"], "reads": {"go": false}}])"));
  ASSERT_EQ(Run({"simulate", "main.graph.json", "--script", "script.json", "--explain", "--via", "plain"}), 0) << err;
  EXPECT_EQ(Lines(), trace);
}

TEST_F(Commands, SimulatePlaysARigWithoutAGraphAndCanGiveItOne) {
  folder.Write(
      "script.json",
      R"({"tick_rate": 10, "ticks": 4, "commands": [{"tick": 4, "set": {"go": true}}, {"tick": 1, "clip": {"name": "Travel"}},
    {"tick": 2, "clip": {"transport": "pause"}}, {"tick": 3, "change_graph": {"graph": "main.graph.json", "duration": 0.2}}]})");
  ASSERT_EQ(Run({"simulate", "puppet.rig.json", "--script", "script.json", "--via", "plain"}), 0) << err;
  EXPECT_THAT(Position(Lines().at(2)), IsAt(0, 0, 0.2));
  EXPECT_EQ(Lines().at(4)["states"]["main"], "walk");
}

TEST_F(Commands, InspectListsAClipsEvents) {
  ASSERT_EQ(Run({"inspect", "puppet.rig.json", "--json"}), 0);
  EXPECT_EQ(Lines().at(0)["clips"][4]["events"],
            Json::parse(R"([{"name": "step", "kind": "cue", "time": 0.1, "payload": {"n": 1}}])"));
}

}  // namespace
}  // namespace posecast::test
