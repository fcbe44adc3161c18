#include "posecast/loadtest/checks.h"

#include <algorithm>

#include "posecast/base/hash.h"

namespace posecast::loadtest {
namespace {

// A tier's error bounds each of the pose, the root's position, and what the root's rotation does to the pose.
constexpr double kErrorsAdded = 3;
// Recipes have no bound in metres, since their error grows with a rig's size.
constexpr double kRecipeShareOfSize = 0.002;

}  // namespace

EventMark EventMark::Of(const Event& event) {
  return {event.tick, event.character,
          Digest().Add(event.index).AddText(event.name).Add(event.phase).AddText(event.payload).value()};
}

Sighting Sighting::Of(const Frame& frame, uint64_t tick_before, std::span<const CharacterId> before) {
  Sighting sighting{.after_tick = tick_before, .tick = frame.tick, .has_missed = frame.missed.has_value()};
  for (const std::shared_ptr<const CharacterFrame>& character : frame.characters) {
    if (std::ranges::binary_search(before, character->id)) sighting.stayers.push_back(character->id);
  }
  for (const Event& event : frame.events) {
    if (std::ranges::binary_search(sighting.stayers, event.character)) sighting.events.push_back(EventMark::Of(event));
  }
  return sighting;
}

void EventLedger::Add(uint64_t tick, std::span<const Event> events) {
  std::vector<EventMark>& marks = ticks_[tick];
  marks.resize(events.size());
  std::ranges::transform(events, marks.begin(), EventMark::Of);
  std::ranges::stable_sort(marks, {}, &EventMark::character);
  if (ticks_.size() > most_ticks_) ticks_.erase(ticks_.begin());
}

std::optional<std::vector<EventMark>> EventLedger::Expected(const Sighting& sighting) const {
  std::vector<EventMark> expected;
  for (uint64_t tick = sighting.after_tick + 1; tick <= sighting.tick; ++tick) {
    const auto marks = ticks_.find(tick);
    if (marks == ticks_.end()) return std::nullopt;
    for (const CharacterId id : sighting.stayers)
      std::ranges::copy(std::ranges::equal_range(marks->second, id, {}, &EventMark::character),
                        std::back_inserter(expected));
  }
  return expected;
}

LocateQuery QueryFor(const CharacterFrame& character) {
  LocateQuery query{character.id, Moment{character.tick, character.tick}};
  for (const Joint& joint : character.rig->skeleton.joints()) {
    if (!joint.hidden) query.joints.push_back(joint.name);
  }
  return query;
}

PoseDistance Compare(const CharacterFrame& character, Encoding encoding, const Location& truth) {
  const Skeleton& skeleton = character.rig->skeleton;
  std::vector<glm::mat4> model(character.pose.size());
  ToModelSpace(skeleton, character.pose, model);
  double metres = glm::distance(character.placement.position, truth.placement.position);
  double size = 0;
  auto located = truth.joints.begin();
  for (int joint = 0; joint < skeleton.size() && located != truth.joints.end(); ++joint) {
    if (skeleton[joint].hidden) continue;
    metres = std::max(metres, glm::distance(InWorld(character.placement, model[joint]).position, located++->position));
    size = std::max<double>(size, glm::length(glm::vec3(model[joint][3])));
  }
  const double allowed = kErrorsAdded * DefaultTiers().at(character.tier).error +
                         (encoding == Encoding::kRecipes ? kRecipeShareOfSize * size : 0);
  return {metres, metres <= allowed};
}

}  // namespace posecast::loadtest
