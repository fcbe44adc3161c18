#include "posecast/world/log/world_log.h"

#include "posecast/base/status_macros.h"
#include "posecast/graph/runtime/state.h"
#include "posecast/messages/message_arena.h"
#include "posecast/v1/saved.pb.h"

namespace posecast::world_internal {

absl::Status WorldLog::OpenFile(const std::filesystem::path& file, const graph::Catalog& catalog,
                                bool records_queries) {
  POSECAST_ASSIGN(file_, LogFile::Create(file, catalog));
  records_queries_ = records_queries;
  return absl::OkStatus();
}

void WorldLog::Write(EntryWriter write) {
  wire::MessageArena arena;
  auto& entry = arena.Make<v1::LogEntry>();
  write(entry);
  if (entry.has_start() || entry.has_begin_tick() || entry.has_end_tick())
    entry.set_hash_scheme(static_cast<uint32_t>(graph::kHashScheme));
  if (file_ != nullptr) file_->Add(entry);
  // A journal continues from its own checkpoint, so it does not need a log's `start` entry.
  if (journal_ && !entry.has_start() && !entry.has_query()) journal_(entry);
}

}  // namespace posecast::world_internal
