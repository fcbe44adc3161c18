#include "posecast/world/log/log_file.h"

#include "posecast/storage/records.h"
#include "posecast/v1/saved.pb.h"

namespace posecast::world_internal {

absl::StatusOr<std::unique_ptr<LogFile>> LogFile::Create(const std::filesystem::path& file,
                                                         const graph::Catalog& catalog) {
  std::error_code error;
  if (std::filesystem::is_regular_file(file, error)) return absl::AlreadyExistsError(file.string() + " exists already");
  std::unique_ptr<LogFile> log(new LogFile(file, catalog));
  if (!log->out_) return absl::FailedPreconditionError("cannot write " + file.string());
  log->buffer_ = FileHeader(FileKind::kLog);
  return log;
}

void LogFile::Add(const v1::LogEntry& entry) {
  if (!status_.ok()) return;
  for (const auto& [name, json] : archive_->AddedGraphsFrom(graphs_written_)) {
    v1::LogEntry graph;
    graph.mutable_add_graph()->set_name(name);
    graph.mutable_add_graph()->set_json(json);
    AppendRecord(graph, buffer_);
    ++graphs_written_;
  }
  AppendRecord(entry, buffer_);
  if (!entry.has_end_tick() && !entry.has_start()) return;
  if (!(out_ << buffer_ << std::flush)) status_ = absl::DataLossError("cannot write " + file_.string() + " any more");
  buffer_.clear();
}

}  // namespace posecast::world_internal
