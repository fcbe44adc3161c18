#include "posecast/world/replay.h"

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/graph/catalog.h"
#include "posecast/graph/runtime/state.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/hits/hit_queries.h"
#include "posecast/world/hits/shot_list.h"
#include "posecast/world/world_internals.h"

namespace posecast {

absl::StatusOr<std::unique_ptr<Replay>> Replay::Open(std::string_view log,
                                                     std::shared_ptr<const graph::Catalog> catalog, AddGraph add_graph,
                                                     WorldHost host) {
  POSECAST_ASSIGN(const RecordReader reader, RecordReader::Open(FileKind::kLog, log));
  std::unique_ptr<Replay> replay(new Replay(reader, std::move(add_graph)));
  v1::LogEntry entry;
  while (!entry.has_start()) {
    replay->at_start_ = replay->reader_;
    POSECAST_ASSIGN(const bool has_more, replay->reader_.Next(entry));
    if (!has_more || !(entry.has_start() || entry.has_add_graph())) return absl::DataLossError("the log has no start");
    if (entry.has_add_graph()) POSECAST_TRY(replay->Apply(entry));
  }
  POSECAST_ASSIGN(replay->world_, LogPlayer::Begin(entry.start(), std::move(catalog), std::move(host)));

  replay->first_tick_ = replay->world_->tick();
  replay->edition_ = entry.start().edition();
  // The first release's ticks have no hash of their assets, so the assets are known to match only if the editions do.
  const bool names_assets = entry.hash_scheme() >= static_cast<uint32_t>(graph::HashScheme::kWithWeapons);
  if (!names_assets && replay->world_->catalog()->edition() != replay->edition_)
    replay->player_.NoteDifference({replay->world_->tick() + 1, ReplayDifference::Cause::kOtherAssets});
  return replay;
}

absl::StatusOr<bool> Replay::Step() {
  std::vector<v1::LogEntry> entries;
  while (entries.empty() || !entries.back().has_end_tick()) {
    POSECAST_ASSIGN(const bool has_more, reader_.Next(entries.emplace_back()));
    has_ended_ = !has_more;
    if (has_ended_) break;
  }
  for (const v1::LogEntry& entry : entries) {
    // Of a tick that the log has only a part of, the queries are still of the last whole one.
    if (has_ended_ && !entry.has_query()) continue;
    if (const absl::Status status = Apply(entry); !status.ok())
      return absl::Status(status.code(),
                          fmt::format("after tick {}: {}", world_->tick(), std::string(status.message())));
  }
  if (!has_ended_) POSECAST_TRY(ApplyNextQueries());
  return !has_ended_;
}

absl::Status Replay::ApplyNextQueries() {
  v1::LogEntry entry;
  for (RecordReader ahead = reader_; ahead.Next(entry).value_or(false) && entry.has_query(); reader_ = ahead)
    POSECAST_TRY(Apply(entry));
  return absl::OkStatus();
}

absl::Status Replay::Rewind() {
  reader_ = at_start_;
  has_ended_ = false;
  v1::LogEntry entry;
  POSECAST_TRY(reader_.Next(entry).status());
  WorldInternals::Of(*world_).hits().shots().Clear();
  return LogPlayer::Rewind(entry.start(), *world_);
}

absl::Status Replay::Seek(uint64_t tick) {
  if (tick < world_->tick() && world_->tick() > first_tick_) POSECAST_TRY(Rewind());
  for (bool has_more = true; has_more && world_->tick() < tick;) {
    if (static_cast<double>(tick - world_->tick()) <= world_->tick_rate()) KeepShots();
    POSECAST_ASSIGN(has_more, Step());
  }
  return absl::OkStatus();
}

void Replay::KeepShots() { WorldInternals::Of(*world_).hits().shots().Ask(UINT64_MAX); }

uint64_t Replay::FindLastTick() const {
  uint64_t begun = 0;
  uint64_t ended = 0;
  v1::LogEntry entry;
  for (RecordReader reader = at_start_; reader.Next(entry).value_or(false);) {
    if (entry.has_start()) ended = entry.start().world().tick();
    if (entry.has_begin_tick()) begun = entry.begin_tick();
    if (entry.has_end_tick()) ended = begun;
  }
  return ended;
}

void Replay::ListenToShots(std::function<void(const Shot&)> listener) {
  WorldInternals::Of(*world_).hits().shots().Listen(std::move(listener));
}

absl::Status Replay::Apply(const v1::LogEntry& entry) {
  if (!entry.has_add_graph()) return player_.Apply(entry, *world_);
  const absl::Status added = add_graph_(entry.add_graph().name(), entry.add_graph().json());
  return difference() ? absl::OkStatus() : added;
}

}  // namespace posecast
