// The control and stream services, through a server on loopback.
#include <future>

#include <google/protobuf/text_format.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/demo/character_assets.h"
#include "posecast/service/server.h"
#include "posecast/v1/control.grpc.pb.h"
#include "support/graphs/puppet.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

class ServerTest : public testing::Test {
 protected:
  ServerTest() { EXPECT_THAT(control.CreateWorld("w", {.tick_rate = 10, .stepped = true}), IsOk()); }

  CharacterId Spawn() {
    const CharacterId id = control.Spawn("w", {"main"}).value();
    EXPECT_THAT(control.Step("w"), IsOk());
    return id;
  }

  // Sends one message and returns the response, both as raw bytes, as a client without our generated code would.
  std::string CallRaw(const std::string& method, const std::string& request) {
    grpc::GenericStub stub(grpc::CreateChannel(server->address(), grpc::InsecureChannelCredentials()));
    grpc::ClientContext context;
    const grpc::Slice slice(request);
    const grpc::ByteBuffer in(&slice, 1);
    grpc::ByteBuffer out;
    std::promise<grpc::Status> done;
    stub.UnaryCall(&context, method, {}, &in, &out, [&](const grpc::Status& status) { done.set_value(status); });
    grpc::Slice response;
    if (!done.get_future().get().ok() || !out.DumpToSingleSlice(&response).ok()) return "";
    return {response.begin(), response.end()};
  }

  const std::shared_ptr<const graph::Catalog> catalog =
      PuppetFolder(
          R"("parameters": {"x": {"type": "float", "max": 1}, "aim": {"type": "target"}}, "variations": {"same": {}},
         "pose": {"machine": {"initial": "mix", "states": {"mix": {"pose": {"blend": {"by": "x", "from": "A", "to": "D"}}}}}})",
          R"("clips": {"A": {"tracks": [{"events": [{"time": 0.1, "cue": "step", "payload": {"side": "left"}}]}]}})")
          .Load();
  std::unique_ptr<Server> server = Server::Start(catalog, 0).value();
  const ControlClient control{server->address()};
};

TEST_F(ServerTest, AnswersHealthChecksAndReflection) {
  EXPECT_EQ(CallRaw("/grpc.health.v1.Health/Check", ""), "\x08\x01");  // status: SERVING
  EXPECT_THAT(
      CallRaw("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", "\x22\x15grpc.health.v1.Health"),
      HasSubstr("HealthCheckRequest"));
  const std::string list_services = "\x3a\x01*";
  EXPECT_THAT(CallRaw("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", list_services),
              testing::AllOf(HasSubstr("posecast.v1.ControlService"), HasSubstr("posecast.v1.StreamService")));
}

TEST_F(ServerTest, ACharactersEntriesStandOrFallTogetherWhicheverFormTheyTravelIn) {
  const std::array ids = {Spawn(), Spawn(), Spawn()};
  const auto x = [](const Value& value) { return SetParameter{"x", value}; };
  const std::vector<CharacterCommands> batch = {{ids[2], {x(0.25), Place{{{1, 2, 3}, Turn(90, kY)}}}},
                                                {ids[0], {x(0.5)}},
                                                {ids[1], {x(true)}},
                                                {ids[0], {SetRate{-1}}},
                                                {ids[2], {x(1), SetRate{2}}},
                                                {99, {}}};
  const auto bad_rate = Fails(kInvalidArgument, "playback rate");
  EXPECT_THAT(control.Send("w", batch).value(), ElementsAre(IsOk(), bad_rate, Fails(kInvalidArgument, "is a float"),
                                                            bad_rate, IsOk(), Fails(kNotFound, "99")));
  ASSERT_THAT(control.Step("w"), IsOk());
  EXPECT_EQ(control.GetCharacter("w", ids[0]).value().parameters.at(1).value, Value(0.0));
  const CharacterState moved = control.GetCharacter("w", ids[2]).value();
  EXPECT_EQ(moved.parameters.at(1).value, Value(1.0));
  EXPECT_THAT(moved.placement.position, IsAt(1, 2, 3));
  EXPECT_THAT(moved.placement.rotation, IsTurn(90, kY));
}

TEST_F(ServerTest, RefusesAnInputTableWhosePartsDoNotFitAndAppliesNoneOfIt) {
  const CharacterId id = Spawn();
  const auto stub =
      v1::ControlService::NewStub(grpc::CreateChannel(server->address(), grpc::InsecureChannelCredentials()));
  const auto refusal_of = [&](const std::string& table) {
    v1::SendCommandsRequest request;
    v1::SendCommandsResponse response;
    grpc::ClientContext context;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        R"(world: "w" inputs { columns { name: "x" type: PARAMETER_TYPE_INT } )" + table + "}", &request));
    return stub->SendCommands(&context, request, &response).error_message();
  };
  EXPECT_THAT(refusal_of("characters: [1, 1] counts: [1, 0] codes: 1 numbers: 1"), HasSubstr("must rise"));
  EXPECT_THAT(refusal_of("characters: 1 counts: 2 codes: 1 numbers: 1"), HasSubstr("'counts'"));
  EXPECT_THAT(refusal_of("characters: [1, 2] counts: 1 codes: 1 numbers: 1"), HasSubstr("'counts'"));
  EXPECT_THAT(refusal_of("columns { name: '" + std::string(257, 'x') + "' }"), HasSubstr("256 bytes"));
  std::string long_row = "characters: 1 counts: 4097";
  for (int i = 0; i < 4097; ++i) long_row += " codes: 1 numbers: 1";
  EXPECT_THAT(refusal_of(long_row), HasSubstr("4096 codes"));
  EXPECT_THAT(refusal_of("characters: 1 counts: 1 codes: 2 numbers: 1"), HasSubstr("'columns'"));
  EXPECT_THAT(refusal_of("characters: 1 counts: 2 codes: [1, 0] numbers: [1, 0]"), HasSubstr("seven"));
  EXPECT_THAT(refusal_of("characters: 1 counts: 2 codes: [1, 1] numbers: [1, 1e10]"), HasSubstr("of that type"));
  ASSERT_THAT(control.Step("w"), IsOk());
  EXPECT_EQ(control.GetCharacter("w", id).value().parameters.at(1).value, Value(0.0));
}

TEST_F(ServerTest, DoesNotShareItsPort) {
  const int port = std::stoi(server->address().substr(server->address().find(':') + 1));
  EXPECT_THAT(Server::Start(catalog, port), Fails(kUnavailable, "another server"));
}

TEST_F(ServerTest, ListsItsGraphs) {
  const std::vector<GraphInfo> graphs = control.ListGraphs().value();
  ASSERT_THAT(graphs, SizeIs(1));
  EXPECT_THAT(graphs[0].variations, ElementsAre("same"));
  EXPECT_THAT(graphs[0].parameters.at(1), testing::FieldsAre("x", ParameterType::kFloat, std::nullopt, 1.0));
}

TEST_F(ServerTest, CreatesListsAndDeletesWorlds) {
  EXPECT_THAT(control.CreateWorld("w"), Fails(kAlreadyExists, "'w'"));
  EXPECT_THAT(control.CreateWorld("a/b"), Fails(kInvalidArgument, "a world's name"));
  EXPECT_THAT(control.CreateWorld("fast", {.tick_rate = 0}), Fails(kInvalidArgument, "'tick_rate'"));
  Spawn();
  const WorldInfo info = control.ListWorlds().value().at(0);
  EXPECT_EQ(info.tick, 1);
  EXPECT_EQ(info.characters, 1);
  EXPECT_THAT(control.DeleteWorld("w"), IsOk());
  EXPECT_THAT(control.Step("w"), Fails(kNotFound, "there is no world 'w'"));
}

TEST_F(ServerTest, AWorldOnItsOwnClockTicksByItselfAndCannotBeStepped) {
  ASSERT_THAT(control.CreateWorld("live", {.tick_rate = 200}), IsOk());
  EXPECT_THAT(control.Step("live"), Fails(kFailedPrecondition, "own clock"));
  EXPECT_THAT(Subscribe(server->address(), {"live"}).value().WaitForTick(20), IsOk());
}

TEST_F(ServerTest, ABatchIsAtomicForEachCharacterAlone) {
  const CharacterId good = Spawn();
  const CharacterId bad = Spawn();
  const Target aim{Target::Space::kJoint, {1, 2, 3}, "head"};
  const std::vector<CharacterCommands> batch = {{bad, {SetParameter{"x", 1.0}}},
                                                {good, {SetParameter{"x", 0.5}, SetParameter{"aim", aim}}},
                                                {99, {}},
                                                {bad, {SetParameter{"x", std::nan("")}}}};
  EXPECT_THAT(control.Send("w", batch).value(),
              ElementsAre(Fails(kInvalidArgument, "nan"), IsOk(), Fails(kNotFound, "no character 99"),
                          Fails(kInvalidArgument, "nan")));
  ASSERT_THAT(control.Step("w"), IsOk());
  EXPECT_THAT(control.GetCharacter("w", good).value().parameters,
              ElementsAre(SetParameter{"aim", aim}, SetParameter{"x", 0.5}));
  EXPECT_EQ(control.GetCharacter("w", bad).value().parameters.at(1).value, Value(0.0));
}

TEST_F(ServerTest, OneBadSpawnCostsTheOthersNothing) {
  EXPECT_THAT(control.Spawn("w", {{{"main", "odd"}, {"main", "same"}}}).value(),
              ElementsAre(Fails(kNotFound, "no variation 'odd'"), IsOk()));
}

TEST_F(ServerTest, AStreamCarriesPosesRootsStatesAndEvents) {
  const CharacterId id = Spawn();
  Stream stream = Subscribe(server->address(), {.world = "w", .encoding = Encoding::kPlain}).value();
  ASSERT_THAT(control.Send("w", id, {SetParameter{"x", 0.25}, Place{{{50'000.001, 0, 0}}}}), IsOk());
  const Scene& scene = *stream.WaitForTick(control.Step("w").value()).value();
  const Character& character = *scene.Find(id);
  EXPECT_THAT(character.placement().position, IsAt(50'000.001, 0, 0));
  EXPECT_THAT(character.FindJoint("a").value_or(glm::mat4(0))[3], IsAt(0.075, 0.75, 0));
  EXPECT_THAT(character.facts().states, ElementsAre(ActiveState{"main", "mix"}));
  ASSERT_THAT(scene.events(), SizeIs(1));
  EXPECT_EQ(scene.events()[0].payload, R"({"side":"left"})");

  ASSERT_THAT(control.Despawn("w", id), IsOk());
  EXPECT_THAT(stream.WaitForTick(control.Step("w").value()).value()->characters(), IsEmpty());
}

TEST_F(ServerTest, AClientThatStallsGetsTheNewestPoseAndEveryEvent) {
  Spawn();
  Stream stream = Subscribe(server->address(), {"w"}).value();
  for (int tick = 0; tick < 100; ++tick) ASSERT_THAT(control.Step("w"), IsOk());
  EXPECT_THAT(stream.WaitForTick(101).value()->events(), SizeIs(10));
  // The client gets a second's frames, and one window of unacknowledged frames. The rest are dropped.
  EXPECT_GE(stream.statistics().dropped_frames, 100 - 10 - 10);
}

TEST_F(ServerTest, AStreamSaysWhyItEnded) {
  EXPECT_THAT(Subscribe(server->address(), {"nowhere"}), Fails(kNotFound, "no world 'nowhere'"));
  ASSERT_THAT(control.CreateWorld("other", {.stepped = true}), IsOk());
  Stream deleted = Subscribe(server->address(), {"w"}).value();
  Stream shut_down = Subscribe(server->address(), {.world = "other", .reconnect_seconds = 0}).value();
  ASSERT_THAT(control.DeleteWorld("w"), IsOk());
  EXPECT_THAT(deleted.WaitForTick(1), Fails(kNotFound, "was deleted"));
  server.reset();
  EXPECT_THAT(shut_down.WaitForTick(1), Fails(kUnavailable, "shutting down"));
}

TEST(Server, GivesClientsTheSkinnedMesh) {
  Diagnostics diagnostics;
  const auto catalog = demo::LoadMannequin(diagnostics).value_or(demo::CharacterAssets()).catalog;
  const std::unique_ptr<Server> server = Server::Start(catalog, 0).value();
  const ControlClient control(server->address());
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  ASSERT_THAT(control.Spawn("w", {"mannequin"}), IsOk());
  Stream stream = Subscribe(server->address(), {"w"}).value();
  const RigInfo& rig = stream.WaitForTick(control.Step("w").value()).value()->characters()[0].rig();
  const Mesh mesh = stream.FetchMesh(rig).value();
  EXPECT_THAT(mesh.parts, Not(IsEmpty()));
  EXPECT_TRUE(mesh == catalog->Find("mannequin").value()->rig->mesh);
  EXPECT_THAT(stream.FetchMesh({.id = 1}), Fails(kNotFound, "no rig 1"));
}

}  // namespace
}  // namespace posecast::test
