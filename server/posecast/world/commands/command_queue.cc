#include "posecast/world/commands/command_queue.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/base/prefetch.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/assets/reloader.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/commands/blackboards.h"
#include "posecast/world/commands/command_transaction.h"
#include "posecast/world/commands/command_trials.h"
#include "posecast/world/commands/schedule.h"
#include "posecast/world/commands/world_commands.h"
#include "posecast/world/limits.h"
#include "posecast/world/log/accepted_calls.h"
#include "posecast/world/log/checkpoints.h"
#include "posecast/world/tick/tick_reporter.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {
namespace {

constexpr double kFurthestInputSeconds = 5;

}  // namespace

absl::Status CommandQueue::Send(CharacterId id, std::span<const Command> commands, uint64_t tick) {
  POSECAST_ASSIGN(const size_t index, uses_.characters.Find(id));
  const uint64_t next_tick = uses_.clock.tick() + 1;
  const bool is_input = IsTimedInput(commands, tick);
  if (is_input) {
    if (tick > next_tick + uses_.clock.TicksIn(kFurthestInputSeconds)) {
      return absl::OutOfRangeError(
          fmt::format("an input is at most {:g} s ahead, but this is for tick {}, and the next is {}",
                      kFurthestInputSeconds, tick, next_tick));
    }
  } else if (tick != 0 && tick < next_tick) {
    return absl::OutOfRangeError(fmt::format("tick {} has passed; the next is {}", tick, next_tick));
  }
  // Scheduled commands apply last, so an input joins them if it would otherwise overtake an earlier input.
  if (tick <= next_tick && !(is_input && uses_.schedule.HasInputDue(id, next_tick))) {
    POSECAST_TRY(QueueForNextTick(index, commands));
    uses_.reloader.CommitUpgrades();
  } else if (uses_.schedule.HasRoomFor(commands.size()) && commands.size() <= kMaxWaitingCommands) {
    uses_.schedule.Add({id, {commands.begin(), commands.end()}, std::max(tick, next_tick)});
  } else {
    return absl::ResourceExhaustedError(
        fmt::format("a world has at most {} scheduled entries, of up to {} commands each and {} in all",
                    Schedule::kMaxEntries, kMaxWaitingCommands, Schedule::kMaxCommands));
  }
  uses_.accepted_calls.Add([&](v1::LogEntry& entry) {
    wire::Write(CharacterCommands{id, {commands.begin(), commands.end()}, tick}, *entry.mutable_send());
  });
  return absl::OkStatus();
}

absl::Status CommandQueue::QueueForNextTick(size_t index, std::span<const Command> commands) {
  uses_.reloader.QueueUpgrades();
  const std::span<LiveCharacter> rows = uses_.characters.rows();
  // Callers mostly go through their characters in order.
  if (index + 12 < rows.size()) {
    PrefetchLines<1>(&rows[index + 12].instance);
    PrefetchLines<3>(&rows[index + 12].graph_commands);
    PrefetchLines<1>(rows[index + 4].graph_commands.simple.assignments.data());
  }
  // Nearly all calls only set numbers and flags or move the character, and those need no transaction.
  LiveCharacter& character = rows[index];
  if (character.graph_commands.list.empty() &&
      character.waiting_command_count() + commands.size() <= kMaxWaitingCommands &&
      uses_.blackboards.BindingsOf(uses_.characters.id_at(index)).empty() &&
      character.graph_commands.simple.Take(commands, character.instance.program())) {
    return absl::OkStatus();
  }
  return QueueInTransaction(index, commands);
}

absl::Status CommandQueue::QueueInTransaction(size_t index, std::span<const Command> commands) {
  const size_t accepted = uses_.characters[index].graph_commands.list.size();
  CommandTransaction transaction = BeginTransaction();
  for (const Command& command : commands) POSECAST_TRY(uses_.world_commands.Dispatch(index, command, transaction));
  POSECAST_TRY(uses_.trials.Check(index, accepted));
  transaction.Commit();
  return absl::OkStatus();
}

CommandTransaction CommandQueue::BeginTransaction() {
  return {*uses_.assets.catalog(), uses_.characters, uses_.blackboards, uses_.id_names};
}

absl::Status CommandQueue::WriteBlackboard(const std::string& name, std::span<const SetParameter> values) {
  uses_.reloader.QueueUpgrades();
  CommandTransaction transaction = BeginTransaction();
  if (!uses_.blackboards.Find(name).ok()) POSECAST_TRY(transaction.CreateBlackboard(name));
  for (const SetParameter& value : values) POSECAST_TRY(transaction.WriteBlackboard(name, value));
  transaction.Commit();
  uses_.reloader.CommitUpgrades();
  uses_.accepted_calls.Add([&](v1::LogEntry& entry) {
    entry.mutable_write_blackboard()->set_name(name);
    wire::WriteAll(values, *entry.mutable_write_blackboard()->mutable_values());
  });
  return absl::OkStatus();
}

absl::Status CommandQueue::DeleteBlackboard(const std::string& name) {
  POSECAST_TRY(uses_.blackboards.Delete(name));
  uses_.reloader.UndoUpgrades();
  uses_.accepted_calls.Add([&](v1::LogEntry& entry) { entry.set_delete_blackboard(name); });
  return absl::OkStatus();
}

void CommandQueue::CloseForTick() {
  POSECAST_ASSERT(!uses_.clock.is_mid_tick());
  uses_.reloader.QueueUpgrades();
  uses_.assets.NoteCatalogUsed();
  while (const std::optional<CharacterCommands> due = uses_.schedule.TakeDue(uses_.clock.tick() + 1)) {
    const absl::StatusOr<size_t> index = uses_.characters.Find(due->character);
    const absl::Status status = index.ok() ? QueueForNextTick(*index, due->commands) : index.status();
    if (!status.ok()) uses_.reporter.AddFailure(due->character, status);
  }
  ForgetWaitingCalls();
}

void CommandQueue::DropForRestore(size_t index) {
  uses_.reloader.UndoUpgrades();
  uses_.reloader.MarkOutdated();
  LiveCharacter& character = uses_.characters[index];
  character.graph_commands.Clear();
  character.world_commands.clear();
  uses_.trials.Forget(uses_.characters.id_at(index));
  uses_.checkpoints.DropPreparation();
}

void CommandQueue::Restore(const Blackboards& blackboards, const Schedule& schedule) {
  uses_.blackboards = blackboards;
  uses_.schedule = schedule;
  uses_.reloader.MarkOutdated();
  ForgetWaitingCalls();
}

void CommandQueue::ForgetWaitingCalls() {
  uses_.reloader.CommitUpgrades();
  uses_.trials.ForgetAll();
  uses_.checkpoints.DropPreparation();
}

}  // namespace posecast::world_internal
