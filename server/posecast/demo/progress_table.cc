#include "posecast/demo/progress_table.h"

#include <algorithm>
#include <cstdio>
#include <vector>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"

namespace posecast::demo {
namespace {

// The width of the column of events, in characters.
constexpr size_t kEventColumnWidth = 44;
// How many of the commonest events the summary names.
constexpr size_t kEventsNamed = 6;

// The change in each counter between two readings.
struct Interval {
  Interval(const Reading& from, const Reading& to)
      : seconds(std::max(to.seconds - from.seconds, 1e-9)),
        ticks(to.world.tick - from.world.tick),
        late_ticks(to.world.late_ticks - from.world.late_ticks),
        tick_ms(1000 * (to.world.busy_seconds - from.world.busy_seconds) / std::max<double>(ticks, 1)),
        stream{.frames = to.stream.frames - from.stream.frames,
               .bytes = to.stream.bytes - from.stream.bytes,
               .poses = to.stream.poses - from.stream.poses,
               .events = to.stream.events - from.stream.events,
               .dropped_frames = to.stream.dropped_frames - from.stream.dropped_frames} {}

  // Converts a count in this interval to a count a second.
  double Rate(uint64_t count) const { return static_cast<double>(count) / seconds; }

  double seconds;
  uint64_t ticks;
  uint64_t late_ticks;
  double tick_ms;  // The mean time that the server spent on a tick.
  StreamStatistics stream;
};

}  // namespace

ProgressTable::ProgressTable(const Reading& first) : first_(first), last_row_(first) {
  fmt::print(
      "       ------- server -------   ----------- client -----------\n"
      "time   ticks/s  ms/tick  late   frames/s  poses/s  Mbit/s  events   events of the first character\n");
  std::fflush(stdout);
}

void ProgressTable::CountEvents(const Scene& scene) {
  for (const Event& event : scene.events()) {
    ++event_counts_[event.name];
    const bool is_first = !scene.characters().empty() && event.character == scene.characters().front().id();
    if (!is_first || recent_events_.size() + event.name.size() > kEventColumnWidth) continue;
    recent_events_ += fmt::format(" {}{}{}", event.phase == EventPhase::kBegin ? "[" : "", Printable(event.name),
                                  event.phase == EventPhase::kEnd ? "]" : "");
  }
}

void ProgressTable::PrintRow(const Reading& now) {
  const Interval last(last_row_, now);
  fmt::print("{:3.0f}s   {:7.1f}  {:7.2f}  {:4}   {:8.1f}  {:7.0f}  {:6.1f}  {:6}  {}\n", now.seconds,
             last.Rate(last.ticks), last.tick_ms, last.late_ticks, last.Rate(last.stream.frames),
             last.Rate(last.stream.poses), last.Rate(last.stream.bytes) * 8e-6, last.stream.events, recent_events_);
  std::fflush(stdout);
  last_row_ = now;
  recent_events_.clear();
}

void ProgressTable::PrintSummary(const Reading& now) const {
  const Interval all(first_, now);
  fmt::print("\nThe server ran {} ticks in {:.1f} s: {:.1f} Hz, {:.2f} ms a tick, {} late.\n", all.ticks, all.seconds,
             all.Rate(all.ticks), all.tick_ms, all.late_ticks);
  fmt::print("The client received {} frames ({} dropped) with {} poses and {} events, in {:.1f} MB.\n",
             all.stream.frames, all.stream.dropped_frames, all.stream.poses, all.stream.events,
             static_cast<double>(all.stream.bytes) * 1e-6);

  std::vector<std::pair<std::string, uint64_t>> counts(event_counts_.begin(), event_counts_.end());
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.second; });
  counts.resize(std::min(counts.size(), kEventsNamed));
  std::vector<std::string> named;
  named.reserve(counts.size());
  for (const auto& [name, count] : counts) named.push_back(fmt::format("{} {}", Printable(name), count));
  if (!named.empty()) fmt::print("Its commonest events: {}.\n", fmt::join(named, ", "));
}

}  // namespace posecast::demo
