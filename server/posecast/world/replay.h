#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "posecast/storage/records.h"
#include "posecast/world/log_player.h"
#include "posecast/world/world.h"

namespace posecast {

// Runs a log again, a tick at a time.
class Replay {
 public:
  // Adds a graph that a client gave the recorded server as text.
  using AddGraph = std::function<absl::Status(const std::string& name, const std::string& json)>;

  // The log's bytes must outlive it.
  static absl::StatusOr<std::unique_ptr<Replay>> Open(std::string_view log,
                                                      std::shared_ptr<const graph::Catalog> catalog, AddGraph add_graph,
                                                      WorldHost host = {});

  // False once the log has no more whole ticks.
  absl::StatusOr<bool> Step();

  World& world() { return *world_; }
  bool is_cut_short() const { return has_ended_ && reader_.is_cut_short(); }
  // The first tick whose hash was not the log's, or that ran on other assets.
  std::optional<uint64_t> first_difference() const {
    return difference() ? std::optional(difference()->tick) : std::nullopt;
  }
  // The same tick, with the reason.
  const std::optional<ReplayDifference>& difference() const { return player_.difference(); }
  // Of the assets that the log started on. Their pack is named after it.
  uint64_t edition() const { return edition_; }

 private:
  Replay(RecordReader reader, AddGraph add_graph) : reader_(reader), add_graph_(std::move(add_graph)) {}

  absl::Status Apply(const v1::LogEntry& entry);

  RecordReader reader_;
  AddGraph add_graph_;
  bool has_ended_ = false;
  std::unique_ptr<World> world_;
  uint64_t edition_ = 0;
  LogPlayer player_;
};

}  // namespace posecast
