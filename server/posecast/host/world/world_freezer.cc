#include "posecast/host/world/world_freezer.h"

#include <atomic>
#include <future>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/message_arena.h"
#include "posecast/v1/state.pb.h"
#include "posecast/world/world.h"

namespace posecast {

WorldFreezer::WorldFreezer(std::string world_name, const World& world, WorldPersistence& persistence,
                           WorldThread& thread)
    : world_name_(std::move(world_name)), world_(world), persistence_(persistence), thread_(thread) {}

absl::Status WorldFreezer::Freeze(const absl::Status& why, WorldThread::Clock::duration timeout) {
  POSECAST_ASSERT(!why.ok());
  // The freeze races with the timeout. The thread that sets this flag first decides the outcome.
  const auto is_decided = std::make_shared<std::atomic<bool>>(false);
  const auto frozen = std::make_shared<std::promise<void>>();
  const std::future<void> future = frozen->get_future();
  const auto freeze = [this, why, is_decided, frozen] {
    if (is_decided->exchange(true)) return;
    refusal_ = why;
    frozen->set_value();
  };
  POSECAST_TRY(thread_.Post([this, freeze] { persistence_.WhenCanCheckpoint(freeze); }));
  if (future.wait_for(timeout) == std::future_status::timeout && !is_decided->exchange(true)) {
    return absl::FailedPreconditionError(
        fmt::format("world '{}' has commands waiting or a tick held, and was not stepped in time", world_name_));
  }
  future.wait();
  return absl::OkStatus();
}

CheckpointWriter WorldFreezer::CaptureForExport() const {
  const auto extras = std::make_shared<v1::Checkpoint>();
  WriteMigrationId(persistence_.migration_id().Next(), *extras->mutable_passport());
  for (const auto& [name, json] : world_.catalog()->archive().AddedGraphsFrom(0)) {
    v1::LogEntry::Graph& graph = *extras->add_graphs();
    graph.set_name(name);
    graph.set_json(json);
  }
  return [extras, write_checkpoint = persistence_.Capture()](v1::Checkpoint& checkpoint) {
    write_checkpoint(checkpoint);
    *checkpoint.mutable_passport() = extras->passport();
    *checkpoint.mutable_graphs() = extras->graphs();
  };
}

absl::StatusOr<std::string> WorldFreezer::Export() {
  const auto captured = std::make_shared<std::promise<CheckpointWriter>>();
  std::future<CheckpointWriter> future = captured->get_future();
  POSECAST_TRY(thread_.Post([this, captured] {
    POSECAST_ASSERT(is_frozen());
    persistence_.WaitForCheckpoint();
    captured->set_value(persistence_.CanCheckpoint() ? CaptureForExport() : nullptr);
  }));
  const CheckpointWriter write_checkpoint = future.get();
  if (!write_checkpoint) return absl::AbortedError("the assets were reloaded while the world was being exported");
  wire::MessageArena arena;
  auto& checkpoint = arena.Make<v1::Checkpoint>();
  write_checkpoint(checkpoint);
  return EncodeCheckpointFile(checkpoint);
}

void WorldFreezer::Thaw() {
  thread_.Post([this] { refusal_ = absl::OkStatus(); }).IgnoreError();
}

}  // namespace posecast
