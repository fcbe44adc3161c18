#include "posecast/graph/program.h"

#include <algorithm>

#include "posecast/graph/clip_player.h"
#include "posecast/graph/node.h"

namespace posecast::graph {

namespace {

// An explanation that showed more would explain nothing.
constexpr size_t kMaxReadings = 32;

template <typename T>
void RemoveRepeats(std::vector<T>& list) {
  std::ranges::sort(list);
  list.erase(std::ranges::unique(list).begin(), list.end());
}

}  // namespace

void Uses::Add(const Uses& other) {
  triggers.insert(triggers.end(), other.triggers.begin(), other.triggers.end());
  events.insert(events.end(), other.events.begin(), other.events.end());
  for (const uint32_t reading : other.readings) {
    if (readings.size() < kMaxReadings && std::ranges::find(readings, reading) == readings.end())
      readings.push_back(reading);
  }
  samples |= other.samples;
  source_state |= other.source_state;
}

void Uses::Tidy() {
  RemoveRepeats(triggers);
  RemoveRepeats(events);
}

Program::Program() = default;
Program::~Program() = default;

ClipPlayer Program::Add(const RigClip& clip) {
  const ClipPlayer added{&clip, static_cast<uint16_t>(library.clips.size()), static_cast<uint32_t>(event_types.size())};
  library.clips.push_back(clip.keys);
  library.travels.push_back(clip.travel);
  for (const ClipEvent& event : clip.events) event_types.push_back(&event.type);
  return added;
}

const Parameter* Program::FindParameter(std::string_view parameter_name) const {
  const auto name_of = [](const Parameter& parameter) -> std::string_view { return parameter.info.name; };
  const auto found = std::ranges::lower_bound(parameters, parameter_name, {}, name_of);
  return found != parameters.end() && found->info.name == parameter_name ? &*found : nullptr;
}

}  // namespace posecast::graph
