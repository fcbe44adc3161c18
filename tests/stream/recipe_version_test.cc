// What becomes of a subscriber whose client is too old for a character's recipes.
#include <atomic>

#include <absl/strings/str_cat.h>
#include <grpcpp/grpcpp.h>

#include "harness/pose_distance.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/service/server.h"
#include "posecast/stream/publisher.h"
#include "posecast/v1/stream.grpc.pb.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"
#include "support/servers/raw_call.h"

namespace posecast::test {
namespace {

// The graph "main" only plays a clip, and "gazer" also has a look-at.
std::shared_ptr<const graph::Catalog> PlainAndGazingGraphs() {
  const PuppetFolder folder(R"("pose": "A")");
  folder.AddGraph("gazer", R"j("pose": {"look_at": {"target": "vec(1, 2, 3)", "chain": ["head"], "pose": "A"}})j");
  return folder.Load();
}

// The broadcast is told that look-at came with recipe version 2. Character 1 runs "main" from tick 1.
class RecipeVersion : public testing::Test {
 protected:
  RecipeVersion() {
    table[static_cast<size_t>(Operation::Kind::kLookAt)].version = 2;
    venue.broadcast.publisher().UseOperationTable(table);
    venue.Spawn();
    venue.Tick();
  }

  TestSubscriber& Join(uint32_t version, const Interest& interest = {}) {
    return venue.Join({.interest = interest, .encoding = Encoding::kRecipes, .recipe_version = version});
  }

  // Returns whether the stream is open, and has the world's present poses.
  bool IsFollowing(TestSubscriber& watcher) const {
    return watcher.closed.ok() && watcher.last().tick == venue.world.tick() &&
           PoseDistance(venue.world, watcher.last()) <= 0.001;
  }

  static auto IsRefusedFor(CharacterId id) {
    return Fails(
        absl::StatusCode::kFailedPrecondition,
        absl::StrCat("character ", id,
                     ", whose graph is 'gazer', uses the operation 'look-at' of recipe version 2, but this client "
                     "decodes only up to version 1; upgrade the client, or subscribe with the poses encoding"));
  }

  std::array<OperationInfo, kOperationKinds> table = kOperationTable;
  StreamedWorld venue{PlainAndGazingGraphs(), {}};
};

TEST_F(RecipeVersion, AnOldClientIsRefusedBeforeItsFirstFrameAndOthersAreNot) {
  venue.Spawn({}, "gazer");
  venue.Tick();
  TestSubscriber& upgraded = Join(2);
  const TestSubscriber& old = venue.Join({.encoding = Encoding::kRecipes});
  TestSubscriber& poses = venue.Join({.encoding = Encoding::kPoses, .recipe_version = 0});
  TestSubscriber& plain = venue.Join({.encoding = Encoding::kPlain, .recipe_version = 0});
  venue.Tick(3);
  EXPECT_THAT(old.closed, IsRefusedFor(2));
  EXPECT_THAT(old.sent(), IsEmpty());
  EXPECT_EQ(venue.broadcast.size(), 3);
  for (TestSubscriber* watcher : {&upgraded, &poses, &plain}) EXPECT_TRUE(IsFollowing(*watcher));
}

TEST_F(RecipeVersion, AStreamEndsOnlyWhenSuchACharacterComesIntoItsView) {
  TestSubscriber& upgraded = Join(2);
  TestSubscriber& old = Join(1, {.radius = 10});
  const CharacterId gazer = venue.Spawn({100, 0, 0}, "gazer");
  venue.Tick(3);
  EXPECT_TRUE(IsFollowing(old));

  venue.Send(gazer, Place{{{1, 0, 0}}});
  venue.Tick();
  EXPECT_THAT(old.closed, IsRefusedFor(gazer));
  EXPECT_EQ(old.last().tick, venue.world.tick() - 1);
  EXPECT_TRUE(IsFollowing(upgraded));
}

TEST_F(RecipeVersion, AStreamEndsWhenACharacterChangesGraphAndMayResumeWhenItChangesBack) {
  TestSubscriber& upgraded = Join(2);
  TestSubscriber& old = Join(1);
  venue.Send(1, ChangeGraph{"gazer"});
  venue.Tick();
  EXPECT_THAT(old.closed, IsRefusedFor(1));
  EXPECT_THAT(old.sent(), SizeIs(1));

  venue.Send(1, ChangeGraph{"main"});
  venue.Tick();
  TestSubscriber& again = venue.Join({.encoding = Encoding::kRecipes, .resume = old.last().ToResume()});
  venue.Tick(2);
  EXPECT_TRUE(IsFollowing(again));
  EXPECT_TRUE(IsFollowing(upgraded));
}

// A chain sends the updates that a subscriber has missed if they are smaller than a key. Many transforms make the key
// large.
TEST_F(RecipeVersion, AnOldClientThatCatchesUpGetsAKeyInsteadOfUpdatesThatAreTooNew) {
  std::string pose = R"j({"look_at": {"target": "vec(1, 2, 3)", "chain": ["head"], "weight": "gaze", "pose": "A"}})j";
  for (int i = 0; i < 30; ++i)
    pose.insert(0, R"({"transform": {"joint": "arm", "rotation": "bend", "pose": )").append("}}");
  StreamedWorld busy(
      PuppetFolder(R"("parameters": {"gaze": {"type": "float"}, "bend": {"type": "vector"}}, "pose": )" + pose).Load(),
      {});
  busy.broadcast.publisher().UseOperationTable(table);
  busy.Send(busy.Spawn(), SetParameter{"bend", glm::dvec3(1, 2, 3)});
  busy.Tick();
  // The first of these gets every frame, and so has the chain encode every tick. The others miss the look-at.
  busy.Join({.encoding = Encoding::kRecipes, .recipe_version = 2});
  TestSubscriber& upgraded = busy.Join({.encoding = Encoding::kRecipes, .recipe_version = 2});
  TestSubscriber& old = busy.Join({.encoding = Encoding::kRecipes});
  upgraded.acknowledges = old.acknowledges = false;
  while (old.sent_tick() == busy.world.tick()) busy.Tick();
  for (const double gaze : {1, 0}) {
    busy.Send(1, SetParameter{"gaze", gaze});
    busy.Tick();
  }
  for (TestSubscriber* watcher : {&upgraded, &old}) {
    busy.broadcast.Acknowledge(*watcher, watcher->sent_tick());
    ASSERT_THAT(watcher->closed, IsOk());
    ASSERT_EQ(watcher->last().tick, busy.world.tick());
    EXPECT_LE(PoseDistance(busy.world, watcher->last()), 0.002);
  }
  EXPECT_GT(old.sent().back().size(), 2 * upgraded.sent().back().size());
}

// Every operation is newer than version 0.
TEST(RecipeVersionOverGrpc, TheServerReadsItFromTheSubscriptionAndTakesNoneAsTheFirst) {
  const std::unique_ptr<Server> server = Server::Start(StreamTestCatalog(), 0).value();
  ControlClient control(server->address());
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  ASSERT_THAT(control.Spawn("w", {"main"}), IsOk());
  ASSERT_THAT(control.Step("w"), IsOk());
  const auto channel = RawCall::Connect(server->address());
  v1::SubscribeRequest request;
  request.mutable_start()->set_world("w");
  request.mutable_start()->set_encoding(v1::ENCODING_RECIPES);

  RawCall unversioned(channel, "StreamService/Subscribe");
  unversioned.Write(request.SerializeAsString());
  EXPECT_TRUE(unversioned.Read().has_value());

  request.mutable_start()->set_recipe_version(0);
  RawCall too_old(channel, "StreamService/Subscribe");
  too_old.Write(request.SerializeAsString());
  EXPECT_FALSE(too_old.Read().has_value());
  EXPECT_THAT(too_old.Finish(), Fails(absl::StatusCode::kFailedPrecondition, "'sample' of recipe version 1"));
}

// Stands for a server of a later release. It sends one empty frame, and then finds the client too old.
class LaterServer final : public v1::StreamService::Service {
 public:
  grpc::Status Subscribe(grpc::ServerContext* /*context*/,
                         grpc::ServerReaderWriter<v1::SubscribeResponse, v1::SubscribeRequest>* stream) override {
    ++calls;
    v1::SubscribeRequest request;
    stream->Read(&request);
    declared_version = request.start().has_recipe_version() ? request.start().recipe_version() : 0;
    v1::SubscribeResponse response;
    response.mutable_frame()->mutable_opening()->set_tick_rate(30);
    response.mutable_frame()->mutable_opening()->set_interval(1);
    stream->Write(response);
    return {grpc::StatusCode::FAILED_PRECONDITION, "upgrade the client"};
  }

  std::atomic<int> calls = 0;
  std::atomic<uint32_t> declared_version = 0;
};

TEST(RecipeVersionOverGrpc, TheSdkDeclaresItsOwnAndDoesNotReconnectAfterARefusal) {
  LaterServer service;
  int port = 0;
  const std::unique_ptr<grpc::Server> server =
      grpc::ServerBuilder()
          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
          .RegisterService(&service)
          .BuildAndStart();
  Stream stream = Subscribe(absl::StrCat("127.0.0.1:", port), {.world = "w", .encoding = Encoding::kRecipes}).value();
  EXPECT_THAT(stream.WaitForTick(1), Fails(absl::StatusCode::kFailedPrecondition, "upgrade the client"));
  EXPECT_EQ(service.calls, 1);
  EXPECT_EQ(service.declared_version, kRecipeVersion);
}

}  // namespace
}  // namespace posecast::test
