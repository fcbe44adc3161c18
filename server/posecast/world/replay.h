#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "posecast/rig/records.h"
#include "posecast/world/world.h"

namespace posecast::v1 {
class LogEntry;
class LogEntry_Start;  // NOLINT(readability-identifier-naming)
}  // namespace posecast::v1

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
  // The first tick whose hash was not the log's.
  std::optional<uint64_t> first_difference() const { return first_difference_; }

  // Its parts are for Posecast's own server, and may change in any release. The second takes any kind of entry but a
  // start or a graph.
  static absl::StatusOr<std::unique_ptr<World>> Begin(const v1::LogEntry_Start& start,
                                                      std::shared_ptr<const graph::Catalog> catalog, WorldHost host);
  static absl::Status Apply(const v1::LogEntry& entry, World& world);

 private:
  Replay(RecordReader reader, AddGraph add_graph) : reader_(reader), add_graph_(std::move(add_graph)) {}

  static absl::Status Restore(const v1::SavedWorld& message, bool was_rollback, World& world);
  absl::Status Apply(const v1::LogEntry& entry);

  RecordReader reader_;
  AddGraph add_graph_;
  bool has_ended_ = false;
  std::unique_ptr<World> world_;
  std::optional<uint64_t> first_difference_;
};

}  // namespace posecast
