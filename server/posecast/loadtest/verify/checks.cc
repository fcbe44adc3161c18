#include "posecast/loadtest/verify/checks.h"

#include <algorithm>
#include <iterator>

#include "posecast/base/hash.h"

namespace posecast::loadtest {
namespace {

// A tier's error bound applies three times over: to the pose, to the root's position, and to how far the root's
// rotation moves the pose.
constexpr double kTierErrorMultiple = 3;
// Recipes have no bound in metres, since their error grows with a rig's size. They are allowed this fraction of the
// size.
constexpr double kRecipeShareOfSize = 0.002;
// The coarsest of the default tiers that keeps all joints.
constexpr uint32_t kLastWholeTier = 2;

}  // namespace

std::vector<CharacterId> IdsInView(const Frame& frame) { return frame.ToResume().characters; }

EventFingerprint EventFingerprint::Of(const Event& event) {
  return {event.tick, event.character,
          Digest().Add(event.index).AddText(event.name).Add(event.phase).AddText(event.payload).value()};
}

ReceivedEvents ReceivedEvents::Of(const Frame& frame, uint64_t previous_tick,
                                  std::span<const CharacterId> previous_ids) {
  ReceivedEvents received{.after_tick = previous_tick, .tick = frame.tick, .has_missed = frame.missed.has_value()};
  std::ranges::set_intersection(IdsInView(frame), previous_ids, std::back_inserter(received.characters));
  for (const Event& event : frame.events) {
    if (std::ranges::binary_search(received.characters, event.character))
      received.events.push_back(EventFingerprint::Of(event));
  }
  return received;
}

void ReportedEvents::Add(uint64_t tick, std::span<const Event> events) {
  std::vector<EventFingerprint>& fingerprints = ticks_[tick];
  fingerprints.resize(events.size());
  std::ranges::transform(events, fingerprints.begin(), EventFingerprint::Of);
  std::ranges::stable_sort(fingerprints, {}, &EventFingerprint::character);
  if (ticks_.size() > most_ticks_) ticks_.erase(ticks_.begin());
}

std::optional<std::vector<EventFingerprint>> ReportedEvents::Expected(const ReceivedEvents& received) const {
  std::vector<EventFingerprint> expected;
  for (uint64_t tick = received.after_tick + 1; tick <= received.tick; ++tick) {
    const auto fingerprints = ticks_.find(tick);
    if (fingerprints == ticks_.end()) return std::nullopt;
    for (const CharacterId id : received.characters)
      std::ranges::copy(std::ranges::equal_range(fingerprints->second, id, {}, &EventFingerprint::character),
                        std::back_inserter(expected));
  }
  return expected;
}

bool CanComparePose(const Frame& frame, const CharacterFrame& character) {
  return character.tier <= kLastWholeTier && !std::ranges::binary_search(frame.loading, character.id);
}

LocateQuery MakeLocateQuery(const CharacterFrame& character) {
  LocateQuery query{character.id, Moment{character.tick, character.tick}};
  for (const Joint& joint : character.rig->skeleton.joints()) {
    if (!joint.hidden) query.joints.push_back(joint.name);
  }
  return query;
}

PoseError ComparePose(const CharacterFrame& character, Encoding encoding, const Location& truth) {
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
  const double allowed = kTierErrorMultiple * DefaultTiers().at(character.tier).error +
                         (encoding == Encoding::kRecipes ? kRecipeShareOfSize * size : 0);
  return {metres, metres <= allowed};
}

}  // namespace posecast::loadtest
