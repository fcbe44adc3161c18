#include <random>

#include <fmt/format.h>
#include <google/protobuf/message_lite.h>

#include "harness/gltf_writer.h"
#include "harness/pose_distance.h"
#include "posecast/demo/character_assets.h"
#include "posecast/demo/random_input.h"
#include "posecast/playback/playback.h"
#include "support/graphs/streams.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Returns a rig that is a chain of 24 joints, `length` metres long, that one clip throws about.
std::shared_ptr<const graph::Catalog> Serpent(float length, bool moves, bool scales, const std::string& rig = "") {
  constexpr int kJoints = 24;
  std::mt19937 random(7);
  const auto about = [&](float middle, float spread) {
    return middle + std::uniform_real_distribution(-spread, spread)(random);
  };
  const float bone = length / kJoints;
  std::vector<GltfWriter::Channel> channels;
  std::vector<std::string> nodes;
  for (int joint = 0; joint < kJoints; ++joint) {
    nodes.push_back(fmt::format(R"({{"name": "j{}", "translation": [0, 0, {}]{}}})", joint, bone,
                                joint + 1 < kJoints ? fmt::format(R"(, "children": [{}])", joint + 1) : ""));
    GltfWriter::Channel turn{joint, "rotation", {0, 0.3f, 0.7f, 1}};
    GltfWriter::Channel move{joint, "translation", turn.times};
    GltfWriter::Channel scale{joint, "scale", turn.times};
    for (size_t key = 0; key < turn.times.size(); ++key) {
      const glm::vec4 q =
          glm::normalize(glm::vec4{about(0, 1), about(0, 1), about(0, 1), about(joint % 5 == 0 ? 0 : 9, 1)});
      turn.values.insert(turn.values.end(), {q.x, q.y, q.z, q.w});
      move.values.insert(move.values.end(), {about(0, bone), about(0, bone), about(bone, bone)});
      scale.values.insert(scale.values.end(), {about(1, 0.2f), about(1, 0.2f), about(1, 0.2f)});
    }
    channels.push_back(turn);
    if (moves) channels.push_back(move);
    if (scales && joint % 4 == 1) channels.push_back(scale);
  }
  GltfWriter gltf;
  gltf.Animation("Thrash", channels);
  const PuppetFolder folder(R"("pose": "Thrash")", rig);
  folder.Write("puppet.glb", gltf.Glb(fmt::format(R"("nodes": [{}])", fmt::join(nodes, ", "))));
  return folder.Load();
}

void ExpectEachTierHolds(std::shared_ptr<const graph::Catalog> catalog, double shell = 0.03) {
  StreamedWorld venue(std::move(catalog), {.tick_rate = 47});
  venue.Spawn();
  const std::array watchers = {&venue.Join(), &venue.Join({{.finest_tier = 1}}), &venue.Join({{.finest_tier = 2}})};
  for (int tick = 0; tick < 100; ++tick) {
    venue.Tick();
    ASSERT_LE(PoseDistance(venue.world, watchers[0]->last(), shell), 0.001) << tick;
    ASSERT_LE(PoseDistance(venue.world, watchers[1]->last(), shell), 0.005) << tick;
    ASSERT_LE(PoseDistance(venue.world, watchers[2]->last(), shell), 0.02) << tick;
  }
  EXPECT_GT(watchers[0]->bytes(), watchers[1]->bytes());
  EXPECT_GT(watchers[1]->bytes(), watchers[2]->bytes());
}

TEST(PoseCodec, HoldsItsErrorDownALongChain) { ExpectEachTierHolds(Serpent(2, false, false)); }
TEST(PoseCodec, HoldsItsErrorWithAnimatedTranslationAndScale) { ExpectEachTierHolds(Serpent(2, true, true)); }
TEST(PoseCodec, HoldsItsErrorOnAHundredMetreDragon) { ExpectEachTierHolds(Serpent(100, true, false), /*shell=*/1); }

TEST(PoseCodec, HoldsItsErrorOnEveryInstructionSetWithTiersMixedInABatch) {
  const auto catalog = Serpent(2, true, true);
  for (const std::string& name : InstructionSets()) {
    UseInstructionSet(name);
    StreamedWorld venue(catalog, {});
    for (int i = 0; i < 19; ++i) venue.Send(venue.Spawn(), SetRate{0.3 + 0.1 * i});
    TestSubscriber& all = venue.Join();
    TestSubscriber& some = venue.Join({{.characters = {{2, 3, 11, 19}}, .finest_tier = 1}});
    venue.Tick(9);
    EXPECT_LE(PoseDistance(venue.world, all.last()), 0.001) << name;
    EXPECT_LE(PoseDistance(venue.world, some.last()), 0.005) << name;
  }
  UseInstructionSet(InstructionSets().front());
}

TEST(FrameDecoder, WritesOverNoFrameThatIsHeldAndLeavesNothingOfOneThatWas) {
  StreamedWorld venue(Serpent(2, true, true), {});
  for (int i = 0; i < 4; ++i) venue.Send(venue.Spawn({1.0 * i, 0, 0}), SetRate{1.0 + i});
  TestSubscriber& watcher = venue.Join();
  venue.Tick(2);
  const std::shared_ptr<const CharacterFrame> held = watcher.TakeLast().characters.at(0);
  const std::vector<Transform> pose(held->pose.begin(), held->pose.end());
  for (CharacterId turn = 0; turn < 60; ++turn) {
    const CharacterId shown = 1 + turn / 5 % 4;
    venue.broadcast.SetInterest(watcher, {.characters = {{1, shown}}});
    venue.Tick();
    const Frame frame = watcher.TakeLast();
    ASSERT_EQ(frame.characters.back()->id, shown);
    ASSERT_EQ(frame.characters.back()->tick, venue.world.tick());
    ASSERT_LE(PoseDistance(venue.world, frame), 0.001) << turn;
  }
  EXPECT_EQ(held->tick, 2);
  EXPECT_EQ(held->pose, pose);
}

TEST(Facts, KeepUpWithTransitionsCommandsAndRestores) {
  StreamedWorld venue(
      PuppetFolder(R"("pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A"}, "b": {"pose": "B"}},
      "transitions": [{"from": "a", "to": "b", "when": "state_time > 0.25"}]}})")
          .Load(),
      {.tick_rate = 10});
  const CharacterId id = venue.Spawn();
  TestSubscriber& watcher = venue.Join();
  const auto state_after = [&](int ticks) {
    venue.Tick(ticks);
    return watcher.last().characters.at(0)->facts->states.at(0).state;
  };
  EXPECT_EQ(state_after(1), "a");
  std::optional<SavedCharacter> saved;
  ASSERT_THAT(venue.world.Save(id, saved), IsOk());
  EXPECT_EQ(state_after(2), "a");
  EXPECT_EQ(state_after(1), "b");
  EXPECT_THAT(saved ? venue.world.Restore(id, *saved) : absl::UnknownError(""), IsOk());
  EXPECT_EQ(state_after(1), "a");
  venue.Send(id, Play{.state = "b"});
  EXPECT_EQ(state_after(1), "b");
}

TEST(PoseCodec, HoldsItsErrorAtTheTipOfWhatASocketHolds) {
  StreamedWorld venue(Serpent(1, false, false, R"("sockets": {"grip": {"joint": "j23", "reach": 5}})"), {});
  venue.Spawn();
  TestSubscriber& watcher = venue.Join();
  TestCharacter twin(Serpent(1, false, false), {"main"}, 30);
  venue.Tick();
  for (int tick = 0; tick < 30; ++tick) {
    venue.Tick();
    const CharacterFrame& seen = *watcher.last().characters.at(0);
    std::vector<glm::mat4> model(seen.pose.size());
    ToModelSpace(seen.rig->skeleton, seen.pose, model);
    const glm::vec4 tip(3, 4, 0, 1);
    ASSERT_THAT(model.back() * tip, IsWithin(0.001, ToMatrix(twin.Step().Joint("j23")) * tip));
  }
}

TEST(PoseCodec, AFarTierLeavesSmallJointsAtRest) {
  StreamedWorld venue(Serpent(2.4f, false, false), {.tiers = {{0.001, /*drop_below=*/0.15}}});
  venue.Spawn();
  venue.Tick(5);
  const CharacterFrame& seen = *venue.Join().last().characters.at(0);
  // With their 3 cm shell, the last two joints reach 3 and 13 cm.
  for (int joint = 0; joint < 24; ++joint)
    EXPECT_EQ(seen.pose[joint] == seen.rig->skeleton[joint].rest, joint >= 22) << joint;
}

TEST(PoseCodec, TheRootIsAsExactFarFromTheOrigin) {
  StreamedWorld venue(StreamTestCatalog(), {});
  venue.Spawn();
  venue.Tick();
  TestSubscriber& watcher = venue.Join();
  for (const double far : {0.0, 50e3, -50e3, 5e8}) {
    for (int tick = 0; tick < 10; ++tick) {
      const Placement placement{{far + 0.0371 * tick, 1, -far}, Turn(41.0 * tick, glm::normalize(kY + 0.1 * kX))};
      venue.Send(1, Place{placement});
      venue.Tick();
      const Placement& seen = watcher.last().characters.at(0)->placement;
      const glm::dvec3 hand(0.8, 1.4, 0);
      ASSERT_THAT(seen.position + seen.rotation * hand,
                  IsWithin(0.001, placement.position + placement.rotation * hand));
    }
  }
}

// An update is whole bytes, and its entry in the frame is one bit.
TEST(RecipeCodec, ACharacterThatGoesOnAsPredictedCostsOneByte) {
  StreamedWorld venue(StreamTestCatalog(), {});
  for (int i = 0; i < 80; ++i) venue.Spawn();
  TestSubscriber& watcher = venue.Join({.encoding = Encoding::kRecipes});
  venue.Tick(30);
  EXPECT_LE(watcher.sent().back().size(), 80 + 80 / 8 + 8);
}

TEST(Codecs, FollowTheDemoCharacterThroughAllThatItDoes) {
  Diagnostics diagnostics;
  const demo::CharacterAssets cast = demo::LoadMannequin(diagnostics).value_or(demo::CharacterAssets());
  StreamedWorld venue(cast.catalog, {.tiers = {{0.001}}});
  demo::RandomInput random_input(cast.catalog->List().at(1).parameters, 1);
  for (int i = 0; i < 4; ++i) venue.Send(venue.Spawn({}, "mannequin"), Attach{"held", "pistol"});
  TestSubscriber& poses = venue.Join();
  TestSubscriber& recipes = venue.Join({.encoding = Encoding::kRecipes});
  for (int tick = 0; tick < 400; ++tick) {
    ASSERT_THAT(venue.world.Send(1 + tick % 4, tick % 5 == 0 ? random_input.NextCommands() : std::vector<Command>()),
                IsOk());
    if (tick == 200) venue.Send(1, Detach{"held", 0.3});
    if (tick == 395) venue.Send(2, ChangeGraph{"locomotion", "", 0.3});
    // Both fall behind now and then, and catch up with several updates or a key.
    poses.acknowledges = recipes.acknowledges = tick % 50 < 25 + tick / 20;
    venue.Tick();
    for (TestSubscriber* watcher : {&poses, &recipes}) {
      if (watcher->sent_tick() != venue.world.tick()) continue;
      ASSERT_LE(PoseDistance(venue.world, watcher->last()), 0.001)
          << tick << (watcher == &poses ? " as poses" : " as recipes");
    }
  }
  EXPECT_LT(recipes.bytes(), poses.bytes() / 2);
}

// Each frame of a real stream is damaged in many ways, and given to a decoder that has had those before it. Whatever
// that accepts is played.
TEST(FrameDecoder, SurvivesAnyBytes) {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  const google::protobuf::LogSilencer about_bad_utf8;
#endif
  std::mt19937 random(1);
  int refused = 0;
  int accepted = 0;
  for (const Encoding encoding : {Encoding::kPlain, Encoding::kPoses, Encoding::kRecipes}) {
    StreamedWorld venue(StreamTestCatalog(), {.tick_rate = 4, .exposed_parameters = {"mood"}});
    venue.Spawn();
    const TestSubscriber& watcher = venue.Join({.encoding = encoding});
    venue.Tick(2);
    venue.Spawn();
    venue.Send(1, Play{.state = "bow", .duration = 1});
    venue.Tick(2);

    for (int round = 0; round < 1500; ++round) {
      std::vector<std::string> frames = watcher.sent();
      std::string& damaged = frames[random() % frames.size()];
      // The packed part comes last.
      const size_t from = round % 2 == 0 ? 0 : damaged.size() - std::min<size_t>(damaged.size(), 24);
      for (int left = 1 + round % 3; left > 0; --left) {
        char& byte = damaged[from + random() % (damaged.size() - from)];
        byte = static_cast<char>(round % 5 == 0 ? random() % 2 * 255 : byte ^ 1 << random() % 8);
      }
      if (round % 50 == 0) damaged.resize(random() % damaged.size());

      FrameDecoder decoder(std::bind_front(&ClipStore::FindAll, &venue.clips));
      Playback playback;
      for (const std::string& bytes : frames) {
        absl::StatusOr<Frame> frame = decoder.Decode(bytes);
        ++(frame.ok() ? accepted : refused);
        if (frame.ok()) playback.Add(*std::move(frame));
        playback.Advance(0.25);
      }
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(accepted, 1000);
}

TEST(RecipeCodec, TakesFarTargetsAndAnglesOfManyTurns) {
  StreamedWorld venue(
      PuppetFolder(R"j("pose": {"look_at": {"target": "vec(1000000, 300000, 2000000)", "chain": ["head"],
      "pose": {"transform": {"joint": "arm", "rotation": "vec(0, 200000, 0)", "pose": "A"}}}})j")
          .Load(),
      {});
  venue.Spawn();
  venue.Tick(2);
  EXPECT_LT(PoseDistance(venue.world, venue.Join({.encoding = Encoding::kRecipes}).last()), 0.001);
}

}  // namespace
}  // namespace posecast::test
