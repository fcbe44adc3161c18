#include "posecast/world/world_view.h"

#include "posecast/world/assets/world_assets.h"
#include "posecast/world/characters/id_names.h"
#include "posecast/world/tick/tick_events.h"
#include "posecast/world/tick/tick_reporter.h"

namespace posecast {

WorldView::WorldView(const world_internal::CharacterTable& characters, const world_internal::HistoryRecorder& recorder,
                     const world_internal::WorldClock& clock, const world_internal::WorldAssets& assets,
                     const world_internal::IdNames& id_names, const world_internal::TickEvents& events,
                     const world_internal::TickReporter& reporter, const Threads& threads)
    : characters_(characters),
      recorder_(recorder),
      clock_(clock),
      assets_(assets),
      id_names_(id_names),
      events_(events),
      reporter_(reporter),
      threads_(threads) {}

void WorldView::VisitFollowers(absl::FunctionRef<void(CharacterId follower, CharacterId parent)> visit) const {
  for (const CharacterId id : characters_.needs_post_tick()) {
    const std::optional<size_t> index = FindIndex(id);
    if (index && characters_[*index].follow) visit(id, characters_[*index].parent());
  }
}

std::string WorldView::NameOfId(uint64_t hash) const { return id_names_.NameOf(hash); }

uint64_t WorldView::HashAsOf(graph::HashScheme scheme) const { return characters_.Hash(clock_.tick(), scheme); }

bool WorldView::is_settled() const { return !clock_.is_mid_tick() && !events_.has_restored_windows(); }

bool WorldView::has_waiting_commands() const { return clock_.has_waiting_calls(); }

uint64_t WorldView::epoch() const { return clock_.epoch(); }

std::span<const Strike> WorldView::strikes() const { return reporter_.strikes(); }

std::span<const Strike> WorldView::retracted_strikes() const { return reporter_.retracted_strikes(); }

const std::shared_ptr<const void>& WorldView::assets_lease() const { return assets_.pins().lease(); }

}  // namespace posecast
