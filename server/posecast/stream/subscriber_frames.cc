// The bytes of a subscriber's frames. Each piece is a serialized v1::Frame, and joining such bytes merges them.
#include <utility>

#include "posecast/codec/packed.h"
#include "posecast/messages/messages.h"
#include "posecast/stream/subscriber.h"
#include "posecast/v1/frame.pb.h"

namespace posecast {

namespace {

// In the units of Subscriber::work().
constexpr float kWorkOfAPlainCharacter = 1.5;
constexpr float kWorkOfANewChain = 2;

}  // namespace

std::string Subscriber::Header() {
  v1::Frame message;
  message.set_tick(shared_.world.tick());
  if (!has_sent_) {
    message.mutable_opening()->set_world_id(shared_.world_id);
    message.mutable_opening()->set_tick_rate(shared_.world.tick_rate());
    message.mutable_opening()->set_interval(interval_);
  }
  if (missed_) {
    message.mutable_missed()->set_first_tick(missed_->first_tick);
    message.mutable_missed()->set_last_tick(missed_->last_tick);
  }
  for (const CharacterId id : owned_) {
    const std::optional<size_t> place = shared_.world.PlaceOf(id);
    absl::StatusOr<std::string> snapshot =
        place ? shared_.world.SaveSnapshot(id, graph::Instance::Keys::kIndices) : absl::NotFoundError("");
    if (!place || !snapshot.ok()) continue;
    v1::OwnedState& owned = *message.add_owned();
    owned.set_character(id);
    owned.set_input(shared_.world.character_at(*place).traits.input);
    owned.set_hash(shared_.world.character_at(*place).Hash());
    owned.set_snapshot(*std::move(snapshot));
  }
  return message.SerializeAsString();
}

void Subscriber::WritePlain(std::string& frame) {
  for (const Seen& seen : view_.seen()) {
    DefineRig(*shared_.world.instance_at(seen.place).program().rig, defined_, frame);
    frame += shared_.plain[seen.place];
    work_ += kWorkOfAPlainCharacter;
  }
  v1::Frame message;
  for (const auto& [tick, event, is_view_change] : events_) {
    wire::Write(event.ToEvent(tick), *message.add_events());
    message.mutable_events()->rbegin()->set_is_view_change(is_view_change);
  }
  std::ignore = message.AppendToString(&frame);
  budget_.Spend(frame.size(), 0, 0);
}

void Subscriber::WritePacked(std::string& frame) {
  const size_t header_bytes = frame.size();
  std::vector<CharacterId> left;
  std::vector<CharacterId> entered;
  for (const Seen& seen : left_) {
    if (seen.is_listed) left.push_back(seen.id);
  }
  for (const Seen& seen : view_.seen()) {
    if (!seen.is_listed) entered.push_back(seen.id);
  }
  std::vector<wire::PackedEvent> events;
  events.reserve(events_.size());
  for (const auto& [tick, event, is_view_change] : events_) {
    const uint32_t term = shared_.terms.OfEvent(event.slot, *event.type);
    shared_.terms.Define(term, defined_, frame);
    events.push_back({tick, event.character, event.index, term, event.phase, event.weight, event.fraction,
                      is_view_change, event.parent});
  }

  v1::Frame message;
  std::string& packed = *message.mutable_packed();
  wire::BitWriter bits(packed);
  wire::WriteIds(left, bits);
  wire::WriteIds(entered, bits);
  wire::WriteEvents(events, shared_.world.tick(), bits);

  std::string records;
  size_t steady_bytes = 0;
  double steady_cost = 0;
  for (Seen& seen : view_.seen()) {
    const size_t before = records.size();
    const uint64_t entry = seen.is_due ? seen.chain->CatchUp(seen.updates, records) : uint64_t{wire::kNothing};
    bits.Count(entry);
    if (entry == wire::kNothing) continue;
    // An update is encoded once for all who ask for it. A key and a new chain are made for this subscriber.
    work_ += (seen.is_listed && seen.updates > 0 ? 0.0F : kWorkOfANewChain) +
             1.0F / static_cast<float>(seen.chain->askers());
    if (entry == wire::kOneUpdate) {
      steady_bytes += records.size() - before;
      steady_cost += budget_.CostOfUpdate(seen.tier);
    }
    seen.updates = seen.chain->length();
    seen.updated_on = shared_.world.tick();

    const wire::CharacterCodec& codec = seen.chain->codec();
    if (std::exchange(seen.facts_version, codec.facts_version()) == codec.facts_version()) continue;
    shared_.terms.Define(seen.chain->coding_term(), defined_, frame);
    for (const wire::Fact& fact : codec.facts()) shared_.terms.Define(fact.term, defined_, frame);
  }
  bits.Align();
  steady_bytes += header_bytes + packed.size();
  packed += records;
  std::ignore = message.AppendToString(&frame);
  budget_.Spend(frame.size(), steady_bytes, steady_cost);
}

}  // namespace posecast
