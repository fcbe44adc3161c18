#include "posecast/prediction/graph_downloads.h"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "posecast/base/status_macros.h"

namespace posecast::prediction {

bool GraphDownloads::Has(uint64_t version) const {
  return std::ranges::find(programs_, version, &graph::Program::version) != programs_.end();
}

void GraphDownloads::Update(std::span<const OwnedState> owned, double seconds) {
  std::set<uint64_t> named;
  for (const OwnedState& state : owned) named.insert(state.graphs.begin(), state.graphs.end());
  std::erase_if(downloads_, [&](const auto& entry) { return !named.contains(entry.first); });

  const size_t known = programs_.size();
  for (const uint64_t version : named) {
    if (Has(version)) continue;
    Download& download = downloads_[version];
    download.retry_seconds -= seconds;
    if (download.retry_seconds > 0) continue;
    absl::StatusOr<std::shared_ptr<graph::Program>> program = Continue(version, download);
    if (!program.ok()) {
      // A server that has restarted knows a graph's clips only once it has sent that graph again.
      const bool may_pass = absl::IsNotFound(program.status());
      download = {.error = program.status(), .retry_seconds = may_pass ? 1 : std::numeric_limits<double>::infinity()};
    } else if (*program != nullptr) {
      programs_.insert(programs_.begin(), *std::move(program));
      downloads_.erase(version);
    }
  }
  if (programs_.size() == known) return;

  // A version that a reload has replaced is dropped, unless a character still has it.
  std::set<uint64_t> ids;
  std::erase_if(programs_, [&](const auto& program) {
    return !ids.insert(program->id).second && !named.contains(program->version);
  });
  const auto catalog = std::make_shared<graph::Catalog>();
  for (const std::shared_ptr<graph::Program>& program : programs_) catalog->AddProgram(program);
  catalog_ = catalog;
}

absl::StatusOr<std::shared_ptr<graph::Program>> GraphDownloads::Continue(uint64_t version, Download& download) {
  if (!download.unpacker) {
    POSECAST_ASSIGN(const std::optional<std::string> file, session_.Fetch({DownloadKind::kGraph, version}));
    if (!file) return nullptr;
    POSECAST_ASSIGN(graph::ProgramUnpacker unpacker, graph::ProgramUnpacker::Parse(*file));
    download.missing_clips = unpacker.clips();
    download.unpacker = std::move(unpacker);
  }
  std::vector<uint64_t> missing;
  for (const uint64_t id : download.missing_clips) {
    POSECAST_ASSIGN(std::optional<std::string> clip, session_.Fetch({DownloadKind::kClip, id}));
    if (clip) {
      download.clips[id] = *std::move(clip);
    } else {
      missing.push_back(id);
    }
  }
  download.missing_clips = std::move(missing);
  if (!download.missing_clips.empty()) return nullptr;

  POSECAST_ASSIGN(std::shared_ptr<graph::Program> program, download.unpacker->Compile(download.clips));
  if (program->version == version) return program;
  return absl::FailedPreconditionError("the server's graph is from another release of Posecast");
}

absl::StatusOr<bool> GraphDownloads::HasGraphsOf(const OwnedState& state) const {
  if (state.graphs.empty()) return absl::FailedPreconditionError("this server is of a release that sends no graphs");
  for (const uint64_t version : state.graphs) {
    if (const auto found = downloads_.find(version); found != downloads_.end()) POSECAST_TRY(found->second.error);
  }
  return std::ranges::all_of(state.graphs, [this](uint64_t version) { return Has(version); });
}

}  // namespace posecast::prediction
