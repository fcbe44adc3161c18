// Replay: runs a log that World::Record wrote, and checks that each tick comes out as it did then.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "posecast/storage/records.h"
#include "posecast/wire/shot.h"
#include "posecast/world/log/log_player.h"
#include "posecast/world/world.h"

namespace posecast {

// Replays a log in a world of its own, a tick at a time. One thread at a time may use it.
class Replay {
 public:
  // A function that adds a graph to the catalog. It is called for each graph that a client uploaded to the recorded
  // server as JSON.
  using AddGraph = std::function<absl::Status(const std::string& name, const std::string& json)>;

  // Reads the start of the log, and makes the world as it was then. The log's bytes must outlive the replay.
  static absl::StatusOr<std::unique_ptr<Replay>> Open(std::string_view log,
                                                      std::shared_ptr<const graph::Catalog> catalog, AddGraph add_graph,
                                                      WorldHost host = {});

  // Runs the next tick, with the calls that came before it. Returns false if the log has no more whole ticks.
  absl::StatusOr<bool> Step();
  // Runs until `tick` or the end of the log. An earlier tick is reached by starting the log again, and the world then
  // counts as restored. The shots of the last second on the way are kept, as by KeepShots.
  absl::Status Seek(uint64_t tick);
  // Keeps the shots of the next few seconds, for ListShots.
  void KeepShots();
  // Returns the tick that the log starts at.
  uint64_t first_tick() const { return first_tick_; }
  // Returns the last whole tick of the log. This reads all of it.
  uint64_t FindLastTick() const;
  // Passes each logged query and each swing to `listener` from now on, with its explanation.
  void ListenToShots(std::function<void(const Shot&)> listener);

  World& world() { return *world_; }
  // Returns whether Step() has reached the end of the log, and found the last record truncated.
  bool is_cut_short() const { return has_ended_ && reader_.is_cut_short(); }
  // Returns the first tick whose hash differed from the logged hash, or that ran on different assets, with the likely
  // cause.
  const std::optional<ReplayDifference>& difference() const { return player_.difference(); }
  // Returns the edition of the assets that the log started on. Their pack is named after it.
  uint64_t edition() const { return edition_; }

 private:
  Replay(RecordReader reader, AddGraph add_graph)
      : reader_(reader), at_start_(reader), add_graph_(std::move(add_graph)) {}

  // Applies one log entry to the world, or to the catalog if the entry adds a graph.
  absl::Status Apply(const v1::LogEntry& entry);
  // Goes back to the start of the log.
  absl::Status Rewind();
  // Applies the queries that come next in the log, which were made of the tick that has just ended.
  absl::Status ApplyNextQueries();

  RecordReader reader_;
  RecordReader at_start_;  // A reader whose next entry is the log's `start`.
  AddGraph add_graph_;
  bool has_ended_ = false;
  std::unique_ptr<World> world_;
  uint64_t edition_ = 0;
  uint64_t first_tick_ = 0;
  LogPlayer player_;
};

}  // namespace posecast
