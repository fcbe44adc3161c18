#include "posecast/world/recorder.h"

#include "posecast/storage/records.h"
#include "posecast/v1/saved.pb.h"

namespace posecast {

absl::StatusOr<std::unique_ptr<Recorder>> Recorder::Open(const std::filesystem::path& file,
                                                         const graph::Catalog& catalog) {
  std::error_code error;
  if (std::filesystem::is_regular_file(file, error)) return absl::AlreadyExistsError(file.string() + " exists already");
  std::unique_ptr<Recorder> recorder(new Recorder(file, catalog));
  if (!recorder->out_) return absl::FailedPreconditionError("cannot write " + file.string());
  recorder->waiting_ = HeaderOf(FileKind::kLog);
  return recorder;
}

void Recorder::Add(const v1::LogEntry& entry) {
  if (!status_.ok()) return;
  for (const auto& [name, json] : archive_->TextsFrom(graphs_written_)) {
    v1::LogEntry graph;
    graph.mutable_add_graph()->set_name(name);
    graph.mutable_add_graph()->set_json(json);
    AppendRecord(graph, waiting_);
    ++graphs_written_;
  }
  AppendRecord(entry, waiting_);
  if (!entry.has_end_tick() && !entry.has_start()) return;
  if (!(out_ << waiting_ << std::flush)) status_ = absl::DataLossError("cannot write " + file_.string() + " any more");
  waiting_.clear();
}

}  // namespace posecast
