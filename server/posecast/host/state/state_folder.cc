#include "posecast/host/state/state_folder.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/folder/edition.h"
#include "posecast/folder/edition_store.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/messages/call_metadata.h"
#include "posecast/storage/records.h"
#include "posecast/v1/saved.pb.h"

namespace posecast {

absl::StatusOr<std::unique_ptr<StateFolder>> StateFolder::Open(const std::filesystem::path& path) {
  POSECAST_TRY(MakeFolder(path));
  POSECAST_ASSIGN(std::shared_ptr<File> lock_file, File::Open(path / "lock", O_RDWR | O_CREAT));
  POSECAST_ASSIGN(const bool is_ours, lock_file->TryLock());
  if (!is_ours)
    return absl::FailedPreconditionError(fmt::format("another server is using the state folder {}", path.string()));
  POSECAST_TRY(MakeFolder(path / "worlds"));
  POSECAST_TRY(MakeFolder(path / "graphs"));
  POSECAST_TRY(MakeFolder(path / "assets"));
  POSECAST_TRY(SyncFolder(path));
  // The server may have no permission to read the parent folder.
  SyncFolder(path / "..").IgnoreError();
  return std::unique_ptr<StateFolder>(new StateFolder(path, std::move(lock_file)));
}

StateFolder::StateFolder(std::filesystem::path path, std::shared_ptr<File> lock_file)
    : path_(std::move(path)), lock_file_(std::move(lock_file)) {
  checkpoint_thread_.Start();
  // A checkpoint can wait and a tick cannot, so this thread lowers its own priority.
  checkpoint_thread_.Post([] { setpriority(PRIO_PROCESS, gettid(), 10); });
}

absl::StatusOr<std::vector<std::string>> StateFolder::WorldNames() const {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path_ / "worlds", error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (const std::string name = entry->path().filename(); entry->is_directory(ignored) && wire::IsWorldName(name))
      names.push_back(name);
  }
  if (error) return absl::FailedPreconditionError(fmt::format("cannot read {}: {}", path_.string(), error.message()));
  std::ranges::sort(names);
  return names;
}

std::filesystem::path StateFolder::GraphFile(size_t number) const {
  return path_ / "graphs" / fmt::format("{}.graph", number);
}

// A graph that no longer compiles keeps its file. Characters that have it play on with the assets that they had.
absl::Status StateFolder::LoadGraphs(GraphFolder* folder) {
  std::set<size_t> numbers;
  Diagnostics diagnostics;
  for (const std::filesystem::path& file : FindFiles(path_ / "graphs", ".graph", diagnostics)) {
    if (size_t number = 0; absl::SimpleAtoi(file.stem().string(), &number)) numbers.insert(number);
  }
  POSECAST_TRY(diagnostics.status());

  for (const size_t number : numbers) {
    last_graph_number_ = number;
    const std::filesystem::path file = GraphFile(number);
    POSECAST_ASSIGN(const std::string bytes, ReadWhole(file));
    v1::LogEntry::Graph graph;
    absl::Status status = ReadSingleRecord(FileKind::kGraph, bytes, graph);
    if (status.ok() && folder != nullptr) status = folder->editions().AddSaved(graph.name(), graph.json());
    if (!status.ok()) spdlog::error("{} is left out: {}", file.string(), std::string(status.message()));
  }
  return absl::OkStatus();
}

absl::Status StateFolder::SaveGraph(const std::string& name, const std::string& json) {
  v1::LogEntry::Graph graph;
  graph.set_name(name);
  graph.set_json(json);
  const std::lock_guard lock(mutex_);
  const std::filesystem::path file = GraphFile(last_graph_number_ + 1);
  absl::Status written = WriteDurably(file, SingleRecordFile(FileKind::kGraph, graph));
  if (written.ok()) ++last_graph_number_;
  if (std::error_code ignored; !written.ok()) std::filesystem::remove(file, ignored);
  return written;
}

}  // namespace posecast
