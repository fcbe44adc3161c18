#include "posecast/graph/program.h"

#include <algorithm>
#include <bit>

#include "posecast/base/assert.h"
#include "posecast/graph/clips/clip_player.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

namespace {

// The most values that an explanation shows for one clause. More would only be noise.
constexpr size_t kMaxReadings = 32;

template <typename T>
void SortAndDeduplicate(std::vector<T>& list) {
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
  progress |= other.progress;
}

void Uses::RemoveDuplicates() {
  SortAndDeduplicate(triggers);
  SortAndDeduplicate(events);
}

Program::Program() = default;
Program::~Program() = default;

ClipPlayer Program::AddClip(const RigClip& clip) {
  const ClipPlayer added{&clip, static_cast<uint16_t>(library.clips.size()), static_cast<uint32_t>(event_types.size())};
  library.clips.push_back(clip.keys);
  library.extents.push_back(clip.extent.get());
  for (const ClipEvent& event : clip.events) {
    event_types.push_back(&event.type);
    if (event.is_window() && event.type.kind != EventKind::kFoot) windows.insert(event.type.name);
  }
  return added;
}

void Program::Complete() {
  POSECAST_ASSERT(std::ranges::is_sorted(symbols, {}, &Symbol::name));
  POSECAST_ASSERT(root != nullptr && rig != nullptr && initial_state.empty());
  // Logs store versions, so a rig's name is left out. It follows from the graph's name and text, which are covered.
  Digest digest;
  digest.Add(id).Add(assets).Add(rig->info.content_id);
  import_revision = rig->import_revision;
  for (const std::shared_ptr<const Rig>& each : rigs) {
    digest.Add(each->info.content_id);
    import_revision = std::max(import_revision, each->import_revision);
  }
  // A rig's hash leaves out the keys of morph targets, so that it is the same as in releases that did not read them.
  for (const std::shared_ptr<const Clip>& clip : library.clips) {
    const auto& [morphs, times, weights] = clip->morph_keys();
    if (morphs.empty()) continue;
    for (const std::string& morph : morphs) digest.AddText(morph);
    digest.AddBytes(std::as_bytes(std::span(times))).AddBytes(std::as_bytes(std::span(weights)));
  }
  library.id = version = digest.value();

  initial_state.resize(layout.bytes());
  StateLayout::kRate.In(initial_state.data()) = 1;

  if (parameters.empty()) return;
  parameter_table.assign(std::bit_ceil(4 * parameters.size()), nullptr);
  for (const Parameter& parameter : parameters) {
    uint64_t at = parameter.id >> 32;
    while (parameter_table[at % parameter_table.size()] != nullptr) ++at;
    parameter_table[at % parameter_table.size()] = &parameter;
  }
}

}  // namespace posecast::graph
