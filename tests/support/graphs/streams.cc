#include "support/graphs/streams.h"

#include <fmt/format.h>

namespace posecast::test {

std::shared_ptr<const graph::Catalog> StreamTestCatalog() {
  static const std::shared_ptr<const graph::Catalog> catalog =
      PuppetFolder(
          R"("parameters": {"mood": {"type": "id"}, "secret": {"type": "int"}},
         "pose": {"machine": {"initial": "watch", "states": {"watch": {"pose": "B"}, "bow": {"pose": "Bend"}}}})",
          R"("clips": {"B": {
           "curves": {"glow": [{"time": 0, "value": 0}, {"time": 2, "value": 2}]},
           "tracks": [{"events": [
             {"time": 0.15, "native": "AE_CL_BODYGROUP_SET_VALUE", "payload": {"bodygroup": "hat", "value": 2}},
             {"time": 0.25, "cue": "beat", "payload": {"side": "left"}},
             {"time": 0.5, "end": 1.5, "cue": "guard"}]}]}})")
          .Load();
  return catalog;
}

std::string FormatEvents(std::span<const Event> events) {
  std::vector<std::string> words;
  for (const Event& event : events) {
    if (event.kind == EventKind::kNative) continue;
    words.push_back(fmt::format("{}:{}{}{}{}", event.tick, event.phase == EventPhase::kBegin ? "[" : "", event.name,
                                event.phase == EventPhase::kEnd ? "]" : "", event.is_view_change ? "~" : ""));
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::vector<CharacterId> IdsIn(const Frame& frame) { return frame.ToResume().characters; }

std::vector<uint32_t> TiersIn(const Frame& frame) {
  std::vector<uint32_t> tiers(frame.characters.size());
  std::ranges::transform(frame.characters, tiers.begin(), &CharacterFrame::tier);
  return tiers;
}

}  // namespace posecast::test
