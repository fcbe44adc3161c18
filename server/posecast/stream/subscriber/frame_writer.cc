#include "posecast/stream/subscriber/frame_writer.h"

#include <utility>

#include "posecast/codec/packed.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/frame.pb.h"

namespace posecast {
namespace {

// The work of sending one character in the plain encoding, and of starting one on a new DeltaChain with a key. Both are
// in the units of Subscriber::work().
constexpr float kWorkOfAPlainCharacter = 1.5;
constexpr float kWorkOfANewChain = 2;

}  // namespace

std::string FrameWriter::Write(const FramePlan& plan, std::span<VisibleCharacter> characters, Budget& budget,
                               double& work) {
  std::string frame = Header(plan);
  if (encoding_ == Encoding::kPlain) {
    WritePlain(plan, characters, budget, work, frame);
  } else {
    WritePacked(plan, characters, budget, work, frame);
  }
  return frame;
}

std::string FrameWriter::Header(const FramePlan& plan) {
  v1::Frame message;
  message.set_tick(context_.world.tick());
  if (!std::exchange(has_opened_, true)) {
    message.mutable_opening()->set_world_id(context_.world_id);
    message.mutable_opening()->set_tick_rate(context_.world.tick_rate());
    message.mutable_opening()->set_interval(interval_);
  }
  if (plan.missed) {
    message.mutable_missed()->set_first_tick(plan.missed->first_tick);
    message.mutable_missed()->set_last_tick(plan.missed->last_tick);
  }
  for (const CharacterId id : plan.owned) {
    const std::optional<size_t> index = context_.world.FindIndex(id);
    absl::StatusOr<std::string> snapshot = index ? context_.world.SaveForPrediction(id) : absl::NotFoundError("");
    if (!index || !snapshot.ok()) continue;
    v1::OwnedState& owned = *message.add_owned();
    owned.set_character(id);
    owned.set_input(context_.world.character_at(*index).traits.input);
    owned.set_input_count(context_.world.character_at(*index).input_count);
    owned.set_hash(context_.world.character_at(*index).Hash());
    owned.set_snapshot(*std::move(snapshot));
    context_.world.instance_at(*index).VisitPrograms(
        [&](uint8_t /*library*/, const graph::Program& program) { owned.add_graphs(program.version); });
  }
  return message.SerializeAsString();
}

void FrameWriter::WritePlain(const FramePlan& plan, std::span<const VisibleCharacter> characters, Budget& budget,
                             double& work, std::string& frame) {
  for (const VisibleCharacter& visible : characters) {
    DefineRig(*context_.world.instance_at(visible.index).program().rig, sent_, frame);
    frame += context_.plain[visible.index];
    work += kWorkOfAPlainCharacter;
  }
  v1::Frame message;
  for (const auto& [tick, event, is_view_change] : plan.events) {
    wire::Write(event.ToEvent(tick), *message.add_events());
    message.mutable_events()->rbegin()->set_is_view_change(is_view_change);
  }
  std::ignore = message.AppendToString(&frame);
  budget.Spend(frame.size(), 0, 0);
}

void FrameWriter::WritePacked(const FramePlan& plan, std::span<VisibleCharacter> characters, Budget& budget,
                              double& work, std::string& frame) {
  const size_t header_bytes = frame.size();
  std::vector<CharacterId> left;
  std::vector<CharacterId> entered;
  for (const VisibleCharacter& visible : plan.left) {
    if (visible.is_listed) left.push_back(visible.id);
  }
  for (const VisibleCharacter& visible : characters) {
    if (!visible.is_listed) entered.push_back(visible.id);
  }
  std::vector<wire::PackedEvent> events;
  events.reserve(plan.events.size());
  for (const auto& [tick, event, is_view_change] : plan.events) {
    const uint32_t term = context_.dictionary.TermForEvent(event.slot, *event.type);
    context_.dictionary.Define(term, sent_, frame);
    events.push_back({tick, event.character, event.index, term, event.phase, event.weight, event.fraction,
                      is_view_change, event.parent});
  }

  v1::Frame message;
  std::string& packed = *message.mutable_packed();
  wire::BitWriter bits(packed);
  wire::WriteIds(left, bits);
  wire::WriteIds(entered, bits);
  wire::WriteEvents(events, context_.world.tick(), bits);

  std::string records;
  size_t steady_bytes = 0;
  double steady_cost = 0;
  for (VisibleCharacter& visible : characters) {
    const size_t before = records.size();
    const uint64_t entry = visible.is_due ? visible.chain->CatchUp(visible.updates, records) : uint64_t{wire::kNothing};
    bits.Count(entry);
    if (entry == wire::kNothing) continue;
    // An update is encoded once for all who ask for it. A key and a new chain are made for this subscriber.
    work += (visible.is_listed && visible.updates > 0 ? 0.0F : kWorkOfANewChain) +
            1.0F / static_cast<float>(visible.chain->requests());
    if (entry == wire::kOneUpdate) {
      steady_bytes += records.size() - before;
      steady_cost += budget.CostOfUpdate(visible.tier);
    }
    visible.updates = visible.chain->length();
    visible.updated_on = context_.world.tick();

    const wire::CharacterCodec& codec = visible.chain->codec();
    if (std::exchange(visible.facts_version, codec.facts_version()) == codec.facts_version()) continue;
    context_.dictionary.Define(visible.chain->coding_term(), sent_, frame);
    for (const wire::Fact& fact : codec.facts()) context_.dictionary.Define(fact.term, sent_, frame);
  }
  bits.Align();
  steady_bytes += header_bytes + packed.size();
  packed += records;
  std::ignore = message.AppendToString(&frame);
  budget.Spend(frame.size(), steady_bytes, steady_cost);
}

}  // namespace posecast
