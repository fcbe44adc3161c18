#include "posecast/world/log/checkpoints.h"

#include <tuple>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/message_arena.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/characters/id_names.h"
#include "posecast/world/rollback/saver.h"
#include "posecast/world/rollback/snapshot_writer.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {

void Checkpoints::Prepare() {
  if (clock_.has_waiting_calls()) return;
  prepared_ = std::make_unique<Prepared>();
  saver_.CopyAllButCharacters(prepared_->world);
}

bool Checkpoints::CanTake() const {
  return !clock_.is_mid_tick() && (!clock_.has_waiting_calls() || prepared_ != nullptr);
}

void Checkpoints::KeepEntry(EntryWriter write) {
  // If the waiting calls exceed this size, no checkpoint is taken on this tick. A later tick will get one.
  constexpr size_t kMostWaitingBytes = size_t{64} << 20;
  wire::MessageArena arena;
  auto& entry = arena.Make<v1::LogEntry>();
  write(entry);
  prepared_->waiting_bytes +=
      prepared_->waiting_calls.emplace_back(entry.SerializeAsString()).size() + sizeof(std::string);
  if (prepared_->waiting_bytes > kMostWaitingBytes) DropPreparation();
}

Checkpoints::Writer Checkpoints::Take() const {
  POSECAST_ASSERT(CanTake());
  const auto copy = clock_.has_waiting_calls() ? std::make_shared<Prepared>(*prepared_) : std::make_shared<Prepared>();
  if (!clock_.has_waiting_calls()) saver_.CopyAllButCharacters(copy->world);
  saver_.CopyCharacters(copy->world);
  return [copy, names = id_names_, options = options_, catalog = assets_.catalog()](v1::LogEntry::Start& out) {
    out.set_edition(catalog->edition());
    wire::Write(options, *out.mutable_options());
    WriteSavedWorld(copy->world, options.tick_rate, names, *out.mutable_world());
    for (const std::string& entry : copy->waiting_calls) std::ignore = out.add_waiting()->ParseFromString(entry);
  };
}

absl::Status Checkpoints::StartLogFile(const std::filesystem::path& file, bool records_queries) {
  if (!CanTake()) return saver_.CheckCanSave();
  POSECAST_TRY(log_.OpenFile(file, *assets_.catalog(), records_queries));
  log_.Add([&](v1::LogEntry& entry) { Take()(*entry.mutable_start()); });
  return log_.file_status();
}

}  // namespace posecast::world_internal
