// End-to-end tests of `posecast serve` and `posecast demo`, with the samples as their clients.
#include <cmath>
#include <csignal>
#include <map>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/demo/character_assets.h"
#include "posecast/websocket/websocket.h"
#include "support/graphs/puppet.h"
#include "support/matchers.h"
#include "support/process.h"

namespace posecast::test {
namespace {

TEST(EndToEnd, TheSamplesDriveAndFollowARealServer) {
  Process server({"posecast", "serve", demo::MannequinFolder(), "--port", "0"});
  const std::string address = server.WaitForLine("listening on ");
  Process game({"game_server", address, "100"});
  game.WaitForLine("Driving 3 characters");
  Process client({"console_client", address});

  EXPECT_THAT(client.WaitForLine(": step point "), HasSubstr("side"));
  EXPECT_THAT(client.WaitForLine("character 3 at "), HasSubstr("head"));
  client.WaitForLine("hands_busy end");
  EXPECT_NEAR(glm::length(ControlClient(address).GetCharacter("arena", 1).value().placement.position), 5, 1);

  server.Signal(SIGINT);
  EXPECT_EQ(server.Wait(), 0);
  EXPECT_THAT(client.WaitForLine("The stream ended"), HasSubstr(address));
  EXPECT_EQ(client.Wait(), 0);
  EXPECT_EQ(game.Wait(), 1);
}

TEST(EndToEnd, CtrlCEndsTheServerEvenWithAFrozenClient) {
  const PuppetFolder folder(R"("pose": "A")");
  Process server({"posecast", "serve", folder.path(), "--port", "0"});
  const std::string address = server.WaitForLine("listening on ");
  const ControlClient control(address);
  ASSERT_THAT(control.CreateWorld("arena"), IsOk());
  // This many characters fill the socket, which starts a poller in gRPC that outlives the server.
  ASSERT_THAT(control.Spawn("arena", std::vector<NewCharacter>(5000, {"main"})), IsOk());
  Process client({"console_client", address});
  client.WaitForLine("character 5000 at ");
  client.Signal(SIGSTOP);

  server.Signal(SIGINT);
  EXPECT_EQ(server.Wait(std::chrono::seconds(8)), 0);
}

TEST(EndToEnd, TheServerDoesNotStartOnABrokenGraph) {
  const PuppetFolder folder(R"("pose": "Bnd")");
  Process server({"posecast", "serve", folder.path(), "--port", "0"});
  EXPECT_EQ(server.Wait(), 1);
  EXPECT_THAT(server.err(), HasSubstr("main.graph.json:2:9: error: there is no clip 'Bnd'; did you mean 'Bend'?"));
}

TEST(EndToEnd, TheDemoRunsTheMannequinOrAUsersModel) {
  const PuppetFolder folder("");
  Process own({"posecast", "demo", "--seconds", "0.5", "--characters", "20"});
  Process users({"posecast", "demo", folder.path() / "puppet.glb", "--seconds", "0.5", "--characters", "20"});
  EXPECT_EQ(own.Wait(), 0) << own.err();
  EXPECT_EQ(users.Wait(), 0) << users.err();
  EXPECT_THAT(own.out(), HasSubstr("The client received"));
  EXPECT_THAT(users.out(), HasSubstr("20 characters of 18 joints and 9 clips"));
}

TEST(EndToEnd, ASpectatorSeesTheDemosCharactersWalkOverAWebSocket) {
  Process demo({"posecast", "demo", "--characters=16", "--falls=0", "--websocket=0"});
  const std::string address = demo.WaitForLine("WebSockets on ws://");
  EXPECT_THAT(address, testing::StartsWith("127.0.0.1:"));
  Stream stream = Subscribe(address, {.world = "demo", .transport = ConnectWebSocket}).value();

  // Rolls and swings move a character too, so only what it does in the state "ground" counts.
  std::map<CharacterId, Placement> starts;
  bool has_walked = false;
  bool has_turned = false;
  for (uint64_t tick = 2; tick < 1800 && !(has_walked && has_turned); ++tick) {
    for (const Character& character : stream.WaitForTick(tick).value()->characters()) {
      EXPECT_EQ(character.rig().name, character.id() % 4 == 0 ? "dwarf" : "mannequin");
      const Placement now = character.placement();
      const Placement start = starts.try_emplace(character.id(), now).first->second;
      has_walked |= glm::distance(start.position, now.position) > 3;
      has_turned |= std::abs(glm::dot(start.rotation, now.rotation)) < 0.98;
      if (character.facts().states.at(0).state != "ground") starts.erase(character.id());
    }
  }
  EXPECT_TRUE(has_walked);
  EXPECT_TRUE(has_turned);
}

TEST(EndToEnd, TheDemoPassesItsTransportAndAddressToTheViewer) {
  // `echo` stands in for the viewer, and prints its arguments.
  Process demo({"posecast", "demo", "--characters=20", "--transport=websocket", "--viewer=/bin/echo"});
  const std::string sentence = demo.WaitForLine("Streams go over websocket, from ");
  ASSERT_EQ(demo.Wait(), 0) << demo.err();
  const std::string address = sentence.substr(0, sentence.size() - 1);
  EXPECT_THAT(demo.out(), HasSubstr("--transport=websocket " + address + " demo\n"));
  EXPECT_THAT(demo.out(), Not(HasSubstr(" on " + address + ",")));
  EXPECT_THAT(demo.out(), HasSubstr("The client received"));
}

TEST(EndToEnd, TheBuilderSampleAddsAGraphThatRuns) {
  Process server({"posecast", "serve", demo::MannequinFolder(), "--port", "0"});
  const std::string address = server.WaitForLine("listening on ");
  ASSERT_EQ(Process({"graph_builder", address}).Wait(), 0);

  const ControlClient control(address);
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  const CharacterId id = control.Spawn("w", {.graph = "runner", .parameters = {{"speed", 2.0}}}).value();
  for (int tick = 0; tick < 2; ++tick) ASSERT_THAT(control.Step("w"), IsOk());
  EXPECT_EQ(control.GetCharacter("w", id).value().machines.at(0).state, "move");
}

}  // namespace
}  // namespace posecast::test
