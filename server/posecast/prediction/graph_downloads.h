// Downloads and compiles the graphs of the characters that a client owns.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posecast/graph/catalog.h"
#include "posecast/graph/packed_program.h"
#include "posecast/player/internal/client_session.h"

namespace posecast::prediction {

// Keeps a catalog of the graphs that the owned states have named.
class GraphDownloads {
 public:
  explicit GraphDownloads(internal::ClientSession& session) : session_(session) {}

  // Carries on the downloads that the states need, and compiles each graph that is complete. `seconds` is the time
  // since the last call.
  void Update(std::span<const OwnedState> owned, double seconds);
  // Returns whether the catalog has all the graphs of `state`, or the error of one that could not be had.
  absl::StatusOr<bool> HasGraphsOf(const OwnedState& state) const;
  const std::shared_ptr<const graph::Catalog>& catalog() const { return catalog_; }

 private:
  // A graph that has been named, and has not been compiled.
  struct Download {
    std::optional<graph::ProgramUnpacker> unpacker;  // Empty until the graph's own file has arrived.
    std::vector<uint64_t> missing_clips;
    std::map<uint64_t, std::string> clips;
    absl::Status error;
    double retry_seconds = 0;  // The time until a download that has failed is tried again.
  };

  // Collects the files of the graph `version`. Returns its program once all have arrived, and until then null.
  absl::StatusOr<std::shared_ptr<graph::Program>> Continue(uint64_t version, Download& download);
  bool Has(uint64_t version) const;

  internal::ClientSession& session_;
  std::map<uint64_t, Download> downloads_;                 // The key is the graph's version.
  std::vector<std::shared_ptr<graph::Program>> programs_;  // The newest is first.
  std::shared_ptr<const graph::Catalog> catalog_ = std::make_shared<graph::Catalog>();
};

}  // namespace posecast::prediction
