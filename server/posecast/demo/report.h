#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "posecast/client/stream.h"

namespace posecast::demo {

// The running totals of the server and of the client, at one moment.
struct Reading {
  double seconds = 0;
  WorldInfo world;
  StreamStatistics stream;
};

// Prints the demo's figures as a table that grows by a row at a time.
class Report {
 public:
  // Prints the table's head.
  explicit Report(const Reading& first);

  // Each scene that the client shows.
  void Watch(const Scene& scene);
  void PrintRow(const Reading& now);
  void PrintSummary(const Reading& now) const;

 private:
  Reading first_;
  Reading last_row_;
  std::map<std::string, uint64_t> event_counts_;
  std::string story_;  // What one of the characters did since the last row.
};

}  // namespace posecast::demo
