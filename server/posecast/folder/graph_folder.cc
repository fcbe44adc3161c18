#include "posecast/folder/graph_folder.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/files.h"

namespace posecast {

namespace {

absl::Status CheckGraphName(const std::string& name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.'; };
  const auto is_part = [&](const std::string& part) {
    return !part.empty() && part[0] != '.' && std::ranges::all_of(part, is_plain);
  };
  const std::vector<std::string> parts = absl::StrSplit(name, '/');
  if (name.size() <= 200 && std::ranges::all_of(parts, is_part)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("a graph's name is up to 200 letters, digits, '_', '-' and '.', in parts that '/' joins and no '.' "
                  "starts; {} is not",
                  Quoted(name)));
}

}  // namespace

absl::StatusOr<std::shared_ptr<GraphFolder>> GraphFolder::Load(const std::filesystem::path& path) {
  Diagnostics diagnostics;
  std::shared_ptr<GraphFolder> folder = Load(path, diagnostics);
  POSECAST_TRY(diagnostics.status());
  return folder;
}

std::shared_ptr<GraphFolder> GraphFolder::Load(const std::filesystem::path& path, Diagnostics& diagnostics) {
  auto folder = std::make_shared<GraphFolder>();
  folder->path_ = path;
  if (!folder->newest_.Load(path, diagnostics)) return nullptr;
  folder->newest_.catalog->Publish(folder->archive_);
  folder->NoteStamps(folder->newest_);
  folder->archive_->SetRecall([weak = std::weak_ptr(folder)](uint64_t edition) {
    const std::shared_ptr<GraphFolder> alive = weak.lock();
    return alive != nullptr ? alive->Recall(edition) : nullptr;
  });
  return folder;
}

std::shared_ptr<graph::Catalog> GraphFolder::catalog() const {
  const std::lock_guard lock(mutex_);
  return newest_.catalog;
}

absl::StatusOr<std::string> GraphFolder::Cook() const {
  const std::lock_guard lock(mutex_);
  return newest_.Cook();
}

bool GraphFolder::AddTo(Edition& edition, const std::string& name, const std::string& json, Diagnostics& diagnostics,
                        const std::function<bool()>& confirm) {
  const std::string file = name + std::string(kGraphSuffix);
  const std::shared_ptr<const GraphSource> graph =
      edition.loader.ReadGraph(json, edition.folder / file, file, diagnostics);
  if (graph == nullptr || !edition.catalog->Add(name, *graph, edition.loader, diagnostics, confirm)) return false;
  edition.loader.Keep(graph);
  return true;
}

absl::StatusOr<std::vector<std::string>> GraphFolder::Add(const std::string& name, const std::string& json) {
  POSECAST_TRY(CheckGraphName(name));
  const std::lock_guard lock(mutex_);
  if (const auto added = added_.find(name); added != added_.end() && added->second == json)
    return std::vector<std::string>();
  if (newest_.catalog->Has(name)) {
    return absl::AlreadyExistsError(
        fmt::format("there is another graph {} already; give this one a new name", Quoted(name)));
  }
  if (json.size() > kMaxJsonBytes || added_.size() >= kMaxAddedGraphs || added_bytes_ + json.size() > kMaxAddedBytes) {
    return absl::ResourceExhaustedError(
        fmt::format("a server takes at most {} graphs, of {} MiB each and {} MiB in all", kMaxAddedGraphs,
                    kMaxJsonBytes >> 20, kMaxAddedBytes >> 20));
  }

  Diagnostics diagnostics;
  absl::Status saved;
  const auto save = [&] { return !saver_ || (saved = saver_(name, json)).ok(); };
  if (!AddTo(newest_, name, json, diagnostics, save)) return saved.ok() ? diagnostics.status() : saved;
  // A log that is being run again may be on one of these.
  Diagnostics unheard;
  for (auto& [number, edition] : recalled_) AddTo(edition, name, json, unheard);
  archive_->NoteText(name, json);
  added_[name] = json;
  added_bytes_ += json.size();
  return diagnostics.lines();
}

absl::Status GraphFolder::AddSaved(const std::string& name, const std::string& json) {
  absl::Status status = Add(name, json).status();
  const std::lock_guard lock(mutex_);
  if (!status.ok()) left_out_.emplace(added_.size(), std::pair(name, json));
  return status;
}

void GraphFolder::SaveGraphsWith(GraphSaver saver) {
  const std::lock_guard lock(mutex_);
  saver_ = std::move(saver);
}

}  // namespace posecast
