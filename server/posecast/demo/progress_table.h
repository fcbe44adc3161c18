// The table of figures that the demo prints as it runs.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "posecast/client/stream.h"

namespace posecast::demo {

// A sample of the server's and the client's cumulative counters. The table shows the differences between samples.
struct Reading {
  double seconds = 0;  // The time since the demo started.
  WorldInfo world;
  StreamStatistics stream;
};

// Prints the demo's figures as a table that grows by a row at a time.
class ProgressTable {
 public:
  // Prints the table's heading. The summary counts from `first`.
  explicit ProgressTable(const Reading& first);

  // Counts the scene's events. Call this with each scene that the client shows.
  void CountEvents(const Scene& scene);
  // Prints a row for the time since the previous one.
  void PrintRow(const Reading& now);
  // Prints the totals of the whole run, and its commonest events.
  void PrintSummary(const Reading& now) const;

 private:
  Reading first_;
  Reading last_row_;
  std::map<std::string, uint64_t> event_counts_;  // The totals for the whole run, by event name.
  std::string recent_events_;                     // The names of the first character's events since the last row.
};

}  // namespace posecast::demo
