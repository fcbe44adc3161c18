#include "posecast/world/replay.h"

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/graph/catalog.h"
#include "posecast/graph/runtime/state.h"
#include "posecast/v1/saved.pb.h"

namespace posecast {

absl::StatusOr<std::unique_ptr<Replay>> Replay::Open(std::string_view log,
                                                     std::shared_ptr<const graph::Catalog> catalog, AddGraph add_graph,
                                                     WorldHost host) {
  POSECAST_ASSIGN(const RecordReader reader, RecordReader::Open(FileKind::kLog, log));
  std::unique_ptr<Replay> replay(new Replay(reader, std::move(add_graph)));
  v1::LogEntry entry;
  while (!entry.has_start()) {
    POSECAST_ASSIGN(const bool has_more, replay->reader_.Next(entry));
    if (!has_more || !(entry.has_start() || entry.has_add_graph())) return absl::DataLossError("the log has no start");
    if (entry.has_add_graph()) POSECAST_TRY(replay->Apply(entry));
  }
  POSECAST_ASSIGN(replay->world_, LogPlayer::Begin(entry.start(), std::move(catalog), std::move(host)));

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
    if (has_ended_) return false;
  }
  for (const v1::LogEntry& entry : entries) {
    if (const absl::Status status = Apply(entry); !status.ok())
      return absl::Status(status.code(),
                          fmt::format("after tick {}: {}", world_->tick(), std::string(status.message())));
  }
  return true;
}

absl::Status Replay::Apply(const v1::LogEntry& entry) {
  if (!entry.has_add_graph()) return player_.Apply(entry, *world_);
  const absl::Status added = add_graph_(entry.add_graph().name(), entry.add_graph().json());
  return difference() ? absl::OkStatus() : added;
}

}  // namespace posecast
