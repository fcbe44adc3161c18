// The fuzz targets for packs, snapshots, logs, checkpoints and frames. An input holds the messages without their
// checksums, which are added here, since a mutation would otherwise never get past them.
#include "fuzz/stored_targets.h"

#include <spdlog/spdlog.h>

#include "formats/parts.h"
#include "formats/specimens.h"
#include "fuzz/exercise.h"
#include "fuzz/mutations.h"
#include "harness/streamed_world.h"
#include "harness/temp_folder.h"
#include "posecast/host/recovery.h"
#include "posecast/host/world/hosted_world.h"
#include "posecast/playback/playback.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/v1/frame.pb.h"
#include "posecast/v1/pack.pb.h"
#include "posecast/v1/state.pb.h"
#include "posecast/world/replay.h"
#include "support/graphs/pinned.h"

namespace posecast::fuzz {
namespace {

using test::Part;

template <typename... Messages>
void MutatePartsOf(std::string& input, const std::string& other, RandomSource& random) {
  MutateParts(std::to_array<const google::protobuf::Message*>({&Messages::default_instance()...}), input, other,
              random);
}

template <typename Message>
std::vector<Message> RecordsIn(FileKind kind, const std::string& file) {
  RecordReader reader = RecordReader::Open(kind, file).value();
  std::vector<Message> messages;
  for (Message message; reader.Next(message).value();) messages.push_back(message);
  return messages;
}

// Turns the records of a stored file, or of the specimen `name`, into an input.
template <typename Message>
std::string InputOf(FileKind kind, const std::string& file, uint8_t part_kind = 0) {
  std::vector<Part> parts;
  for (const Message& message : RecordsIn<Message>(kind, file))
    parts.push_back({part_kind, message.SerializeAsString()});
  return test::JoinParts(parts);
}

template <typename Message>
std::string SeedOf(FileKind kind, const std::string& name, uint8_t part_kind = 0) {
  return InputOf<Message>(kind, test::ReadSpecimen(name), part_kind);
}

// Turns an input into a stored file of that kind, with its header and checksums.
std::string FileFrom(FileKind kind, std::string_view input) {
  // The input is also read as it is, to fuzz the reader of records itself.
  v1::LogEntry ignored;
  ReadSingleRecord(kind, FileHeader(kind).append(input), ignored).IgnoreError();
  std::string file = FileHeader(kind);
  for (const Part& part : test::SplitParts(input)) AppendRecord(part.bytes, file);
  return file;
}

std::shared_ptr<const graph::Catalog> KeptCatalog() {
  static const std::shared_ptr<GraphFolder> project = test::LoadSpecimen();
  return project->catalog();
}

bool RunPack(std::string_view input) {
  static const test::TempFolder scratch;
  Diagnostics diagnostics;
  const auto folder = GraphFolder::Load(scratch.Write("fuzz.pack", FileFrom(FileKind::kPack, input)), diagnostics);
  if (folder != nullptr) Exercise(folder->catalog());
  return folder != nullptr;
}

bool RunSnapshot(std::string_view input) {
  const std::string file = FileFrom(FileKind::kSnapshot, input);
  World world = test::MatchWorld(KeptCatalog());
  test::PlayMatch(world);
  if (!world.LoadSnapshot(file).ok() && !world.LoadSnapshot(file, 1).ok()) return false;
  // These commands start nodes that were not running, so that the loaded state of those is used too.
  for (const Command& command :
       std::vector<Command>{Play{"main", "move", 0.2}, Play{"main", "idle", 0.2}, SetParameter{"go", true}})
    world.Send(1 + input.size() % 3, {&command, 1}).IgnoreError();
  Exercise(std::move(world));
  return true;
}

// The specimens are older than warping, inertial fades and footwork, so the seeds for those come from a pinned run.
std::shared_ptr<const graph::Catalog> MovesCatalog() {
  static const std::shared_ptr<const graph::Catalog> catalog = test::PinnedMovesFolder().Load();
  return catalog;
}

// Plays the start of that run. Returns its stream of recipes, and appends a few snapshots to `snapshots`.
std::string PlayMoves(std::vector<std::string>& snapshots) {
  test::StreamedWorld venue(MovesCatalog(), {});
  const CharacterId id = venue.Spawn();
  const test::TestSubscriber& watcher = venue.Join({.encoding = Encoding::kRecipes, .recipe_version = kRecipeVersion});
  for (uint64_t tick = 1; tick <= 100; ++tick) {
    test::OrThrow(venue.world.Send(id, test::PinnedInput(tick)));
    venue.Tick();
    if (tick % 10 == 5)
      snapshots.push_back(InputOf<v1::Snapshot>(FileKind::kSnapshot, venue.world.SaveSnapshot().value()));
  }
  return test::StreamOf(venue, watcher);
}

bool RunMovesSnapshot(std::string_view input) {
  World world = test::NewWorld(MovesCatalog(), 30);
  if (!world.LoadSnapshot(FileFrom(FileKind::kSnapshot, input)).ok()) return false;
  world.Send(1, {{SetParameter{"roll", input.size() % 2 == 0}}}).IgnoreError();
  Exercise(std::move(world));
  return true;
}

bool RunLog(std::string_view input) {
  const std::string file = FileFrom(FileKind::kLog, input);
  const auto adds_none = [](const std::string&, const std::string&) { return absl::OkStatus(); };
  const auto replay = Replay::Open(file, KeptCatalog(), adds_none, {CallersThread, MakePhysics()});
  if (!replay.ok()) return false;
  absl::StatusOr<bool> has_more = true;
  while (has_more.value_or(false)) has_more = (*replay)->Step();
  if (has_more.ok()) Exercise(std::move((*replay)->world()), 1);
  return has_more.ok();
}

enum StatePart : uint8_t { kCheckpointPart, kJournalPart };

// Writes the input as a state folder, and recovers its world as a restart would. ImportWorld reads a checkpoint in the
// same way.
absl::StatusOr<std::shared_ptr<HostedWorld>> RecoverFrom(const test::TempFolder& state, std::string_view input) {
  std::array files = {FileHeader(FileKind::kCheckpoint), FileHeader(FileKind::kJournal)};
  for (const Part& part : test::SplitParts(input)) AppendRecord(part.bytes, files[part.kind % files.size()]);
  state.Write("worlds/w/1.checkpoint", files[kCheckpointPart]);
  state.Write("worlds/w/1.journal", files[kJournalPart]);
  state.Write("worlds/w/whole", "synced");
  const auto context = std::make_shared<ServerContext>();
  context->catalog.Set(KeptCatalog());
  context->state = StateFolder::Open(state.path()).value();
  return RecoverWorld("w", context);
}

bool RunCheckpoint(std::string_view input) {
  spdlog::set_level(spdlog::level::off);
  const test::TempFolder state;
  const absl::StatusOr<std::shared_ptr<HostedWorld>> recovered = RecoverFrom(state, input);
  if (!recovered.ok()) return false;
  HostedWorld& hosted = **recovered;
  const World& world = hosted.world();

  // A subscriber that left before the checkpoint resumes, so that the events in the checkpoint are sent.
  const auto watcher = std::make_shared<test::TestSubscriber>(world, hosted.context().clips);
  const uint64_t left_at = world.tick() - std::min(world.tick(), test::kMatchTicks - 2);
  hosted.clients().broadcast().Add(
      watcher,
      {.name = "journalled", .resume = Resume{hosted.clients().broadcast().publisher().world_id(), left_at, {1, 2}}});
  if (!world.is_mid_tick()) hosted.BeginTick();
  hosted.EndTick();
  hosted.Commit();
  watcher->Forget();
  hosted.Close(absl::CancelledError());
  hosted.FinishSaving(HostedWorld::Clock::time_point::max());
  return true;
}

// Makes the frame refer to a clip that was mutated. A frame names clips by their hashes, so the changed clip's hash
// replaces each id that no clip has.
void NameClips(const std::vector<std::string>& clips, v1::Frame& frame) {
  const auto has = [&](uint64_t id) { return std::ranges::find(clips, id, Hash) != clips.end(); };
  for (v1::Term& term : *frame.mutable_terms()) {
    if (!term.has_library()) continue;
    auto& ids = *term.mutable_library()->mutable_clips();
    const auto is_unnamed = [&](const std::string& clip) { return std::ranges::find(ids, Hash(clip)) == ids.end(); };
    const auto changed = std::ranges::find_if(clips.rbegin(), clips.rend(), is_unnamed);
    if (changed != clips.rend()) std::ranges::replace_if(ids, std::not_fn(has), Hash(*changed));
  }
}

bool RunFrames(std::string_view input) {
  std::vector<std::string> clips;
  FrameDecoder decoder([&](std::span<const uint64_t> ids) {
    std::vector<std::string> found;
    for (const uint64_t id : ids) {
      if (const auto clip = std::ranges::find(clips, id, Hash); clip != clips.end()) found.push_back(*clip);
    }
    return found;
  });
  Playback playback;
  for (const auto& [kind, bytes] : test::SplitParts(input)) {
    if (kind % 2 == test::kClipPart) {
      clips.push_back(bytes);
      continue;
    }
    v1::Frame message;
    if (!message.ParseFromString(bytes)) return false;
    NameClips(clips, message);
    absl::StatusOr<Frame> frame = decoder.Decode(message);
    if (!frame.ok()) return false;
    playback.Add(*std::move(frame));
    for (const Character& character : playback.Advance(0.11).characters()) {
      character.skinning_matrices();
      character.FindSocket("grip");
      for (const Hitbox& hitbox : character.rig().hitboxes) character.TransformOf(hitbox);
    }
  }
  playback.End();
  playback.SkipToNewest();
  return true;
}

}  // namespace

std::vector<v1::LogEntry> MatchEntries() {
  return RecordsIn<v1::LogEntry>(FileKind::kLog, test::ReadSpecimen("match.log"));
}

void AddStoredTargets(Targets& targets) {
  const auto packs = [] { return std::vector{SeedOf<v1::Pack>(FileKind::kPack, "project.pack")}; };
  const auto snapshots = [] {
    return std::vector{SeedOf<v1::Snapshot>(FileKind::kSnapshot, "world.snapshot"),
                       SeedOf<v1::Snapshot>(FileKind::kSnapshot, "character.snapshot")};
  };
  const auto logs = [] { return std::vector{SeedOf<v1::LogEntry>(FileKind::kLog, "match.log")}; };
  const auto checkpoints = [] {
    const std::string alone = SeedOf<v1::Checkpoint>(FileKind::kCheckpoint, "state/worlds/match/2.checkpoint");
    return std::vector{
        alone, alone + SeedOf<v1::JournalRecord>(FileKind::kJournal, "state/worlds/match/2.journal", kJournalPart)};
  };
  const auto moves = [] {
    std::vector<std::string> seeds;
    PlayMoves(seeds);
    return seeds;
  };
  const auto streams = [] {
    std::vector<std::string> unused;
    return std::vector{test::ReadSpecimen("plain.stream"), test::ReadSpecimen("poses.stream"),
                       test::ReadSpecimen("recipes.stream"), PlayMoves(unused)};
  };
  targets.push_back({"pack", packs, RunPack, MutatePartsOf<v1::Pack>});
  targets.push_back({"snapshot", snapshots, RunSnapshot, MutatePartsOf<v1::Snapshot>});
  targets.push_back({"moves_snapshot", moves, RunMovesSnapshot, MutatePartsOf<v1::Snapshot>});
  targets.push_back({"log", logs, RunLog, MutatePartsOf<v1::LogEntry>});
  targets.push_back({"checkpoint", checkpoints, RunCheckpoint, MutatePartsOf<v1::Checkpoint, v1::JournalRecord>});
  targets.push_back({"frames", streams, RunFrames, MutatePartsOf<v1::Frame, v1::ClipKeys>});
}

}  // namespace posecast::fuzz
