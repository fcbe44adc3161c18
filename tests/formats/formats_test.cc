// Tests that the files which earlier releases stored still open, and hold the same match that this release plays from
// the same commands.
#include <map>

#include "formats/parts.h"
#include "formats/specimens.h"
#include "harness/temp_folder.h"
#include "posecast/client/stream.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/service/server.h"
#include "posecast/v1/state.pb.h"
#include "posecast/wire/frame.h"
#include "posecast/world/replay.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Returns a world in which the match has been played up to that tick.
World MatchAt(uint64_t tick, const std::shared_ptr<GraphFolder>& assets = LoadSpecimen()) {
  World world = MatchWorld(assets->catalog());
  while (world.tick() < tick) PlayMatch(world);
  return world;
}

// The characters that never become ragdolls. Only they are compared, since a fall differs from machine to machine.
constexpr std::array<CharacterId, 3> kNeverLimp = {1, 3, 4};

void ExpectTheSame(const CharacterState& kept, const CharacterState& played) {
  const auto states_of = [](const CharacterState& character) {
    std::map<std::string, std::pair<std::string, double>> states;
    for (const MachineState& each : character.machines) states[each.machine] = {each.state, each.progress};
    for (const OpenWindow& each : character.windows) states["window " + each.name] = {each.source, each.progress};
    return states;
  };
  EXPECT_EQ(kept.graph, played.graph);
  EXPECT_EQ(kept.parameters, played.parameters);
  EXPECT_EQ(states_of(kept), states_of(played));
  EXPECT_EQ(kept.clip, played.clip);
  EXPECT_EQ(kept.game_id, played.game_id);
  EXPECT_EQ(kept.parent, played.parent);
  EXPECT_THAT(kept.placement.position, IsWithin(1e-4, played.placement.position));
}

std::vector<glm::vec3> JointsOf(const World& world, CharacterId id) {
  std::vector<glm::vec3> joints;
  world.Pose({&id, 1}, [&](std::span<const uint32_t> /*which*/, PoseBatch& poses) {
    poses.ToModelSpace();
    for (int joint = 0; joint < poses.skeleton().size(); ++joint) joints.push_back(poses.Model(0, joint).translation);
  });
  return joints;
}

void ExpectTheSame(const World& kept, const World& played) {
  ASSERT_EQ(kept.tick(), played.tick());
  for (const CharacterId id : kNeverLimp) {
    ExpectTheSame(kept.GetCharacter(id).value(), played.GetCharacter(id).value());
    const std::vector<glm::vec3> joints = JointsOf(kept, id);
    const std::vector<glm::vec3> wanted = JointsOf(played, id);
    for (size_t joint = 0; joint < wanted.size(); ++joint) EXPECT_THAT(joints.at(joint), IsWithin(1e-4, wanted[joint]));
  }
}

// A fixture for the stored files of one version, which is its parameter.
class KeptFiles : public testing::TestWithParam<int> {
 protected:
  static std::string Read(const std::string& name) { return ReadSpecimen(name, GetParam()); }
};
INSTANTIATE_TEST_SUITE_P(EachVersion, KeptFiles, testing::Range(1, kNewestSpecimens + 1));

TEST(KeptProject, GraphsAndRigsPlayAsTheyAreWritten) {
  // `go` is set on tick 4, and its transition is early. The first window is from 0.2 s of a clip at 0.9 to 1.1.
  const CharacterState hero = MatchAt(7).GetCharacter(1).value();
  EXPECT_EQ(hero.machines.at(0).state, "swing");
  EXPECT_NEAR(hero.machines.at(0).seconds, 0.4, 1e-9);
  EXPECT_THAT(hero.windows, testing::Contains(testing::Field(&OpenWindow::name, "blade")));
}

TEST_P(KeptFiles, APackIsItsProject) {
  ExpectTheSame(MatchAt(kMatchTicks, LoadSpecimen("project.pack", GetParam())), MatchAt(kMatchTicks));
}

TEST_P(KeptFiles, APackNamesItsRigs) {
  EXPECT_EQ(MatchAt(1, LoadSpecimen("project.pack", GetParam())).rig(1).info.name, "puppet");
}

TEST_P(KeptFiles, AWorldsSnapshotCarriesOn) {
  World world = MatchAt(0);
  ASSERT_THAT(world.LoadSnapshot(Read("world.snapshot")), IsOk());
  ExpectTheSame(world, MatchAt(kSavedTick));
  EXPECT_TRUE(world.GetCharacter(2)->is_limp);
  while (world.tick() < kMatchTicks) PlayMatch(world);
  ExpectTheSame(world, MatchAt(kMatchTicks));
}

TEST_P(KeptFiles, ACharactersSnapshotIsThatCharacter) {
  World world = MatchAt(1);
  ASSERT_THAT(world.LoadSnapshot(Read("character.snapshot"), 1), IsOk());
  ExpectTheSame(world.GetCharacter(1).value(), MatchAt(kSavedTick).GetCharacter(1).value());
}

TEST_P(KeptFiles, ALogReplaysWithItsHashes) {
  const std::string log = Read("match.log");
  const std::unique_ptr<Replay> replay =
      Replay::Open(log, LoadSpecimen()->catalog(), {}, {CallersThread, MakePhysics()}).value();
  while (replay->Step().value()) continue;
  EXPECT_EQ(replay->difference(), std::nullopt);
  ExpectTheSame(replay->world(), MatchAt(kMatchTicks));
}

// A fixture with a server that has started from a copy of one version's state folder.
class KeptState : public KeptFiles {
 protected:
  KeptState() {
    std::filesystem::copy(SpecimenFolder(GetParam()) / "state", state.path(), std::filesystem::copy_options::recursive);
    server = Server::Start(LoadSpecimen(), {.listen = {.port = 0}, .state_folder = state.path()}).value();
  }

  static v1::SavedBroadcast BroadcastIn(const std::string& checkpoint) {
    v1::Checkpoint message;
    OrThrow(ReadSingleRecord(FileKind::kCheckpoint, checkpoint, message));
    return message.broadcast();
  }

  const TempFolder state;
  std::unique_ptr<Server> server;
};

INSTANTIATE_TEST_SUITE_P(EachVersion, KeptState, testing::Range(1, kNewestSpecimens + 1));

TEST_P(KeptState, BringsItsWorldBack) {
  const ControlClient control(server->address());
  const World played = MatchAt(kMatchTicks);
  for (const CharacterId id : kNeverLimp)
    ExpectTheSame(control.GetCharacter("match", id).value(), played.GetCharacter(id).value());
  EXPECT_THAT(control.Spawn("match", {"added"}), IsOk());
}

TEST_P(KeptState, NamesItsRigsToClients) {
  Stream stream = Subscribe(server->address(), {.world = "match"}).value();
  const uint64_t tick = ControlClient(server->address()).Step("match").value();
  EXPECT_EQ(stream.WaitForTick(tick).value()->Find(1)->rig().name, "puppet");
}

TEST_P(KeptState, IsTheSameWorldToItsClients) {
  const v1::SavedBroadcast now = BroadcastIn(ControlClient(server->address()).ExportWorld("match", "there").value());
  // The world would have another id if a tick of the journal had run differently.
  EXPECT_EQ(now.world_id(), BroadcastIn(Read("state/worlds/match/2.checkpoint")).world_id());
  for (const std::string name : {"checkpointed", "journalled"}) {
    EXPECT_THAT(now.rules().at(name).hidden(), testing::ElementsAre(2));
    EXPECT_THAT(now.ejections(), testing::Contains(testing::Property(&v1::SavedEjection::subscriber, name)));
  }
}

TEST_P(KeptState, GoesOnWithAMove) {
  const std::string checkpoint = ControlClient(server->address()).ExportWorld("leaving", "elsewhere").value();
  const auto elsewhere = Server::Start(LoadSpecimen(), {.listen = {.port = 0}}).value();
  const ControlClient control(elsewhere->address());
  ASSERT_THAT(control.ImportWorld("leaving", checkpoint), IsOk());
  EXPECT_EQ(control.GetCharacter("leaving", 1).value().graph, "added");
}

void ExpectTheSame(const Frame& frame, const World& played) {
  const auto names_of = [](const auto& events, auto name_of) {
    std::vector<std::string> names(events.size());
    std::ranges::transform(events, names.begin(), name_of);
    return names;
  };
  ASSERT_EQ(frame.tick, played.tick());
  EXPECT_EQ(names_of(frame.events, std::mem_fn(&Event::name)),
            names_of(played.events(), [](const WorldEvent& event) { return event.type->name; }));
  for (const CharacterId id : kNeverLimp) {
    const CharacterFrame& seen = *frame.characters.at(id - 1);
    std::vector<glm::mat4> joints(seen.pose.size());
    ToModelSpace(seen.rig->skeleton, seen.pose, joints);
    const std::vector<glm::vec3> wanted = JointsOf(played, id);
    for (size_t joint = 0; joint < wanted.size(); ++joint)
      EXPECT_THAT(glm::vec3(joints.at(joint)[3]), IsWithin(DefaultTiers()[0].error, wanted[joint]));
    EXPECT_THAT(seen.placement.position, IsWithin(DefaultTiers()[0].error, played.placement(id).position));
  }
}

TEST_P(KeptFiles, StreamsDecodeToTheirTicks) {
  for (const std::string encoding : {"plain", "poses", "recipes"}) {
    SCOPED_TRACE(encoding);
    std::map<uint64_t, std::string> clips;
    FrameDecoder decoder([&](std::span<const uint64_t> ids) {
      std::vector<std::string> found(ids.size());
      std::ranges::transform(ids, found.begin(), [&](uint64_t id) { return clips.at(id); });
      return found;
    });
    World played = MatchAt(0);
    for (const auto& [kind, bytes] : SplitParts(Read(encoding + ".stream"))) {
      if (kind == kClipPart) {
        clips[Hash(bytes)] = bytes;
      } else if (const Frame frame = decoder.Decode(bytes).value(); frame.tick > 0) {
        PlayMatch(played);
        ExpectTheSame(frame, played);
      }
    }
    EXPECT_EQ(played.tick(), kMatchTicks);
  }
}

}  // namespace
}  // namespace posecast::test
