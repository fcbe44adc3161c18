#include "posecast/stream/subscriber/frame_writer.h"

#include <utility>

#include "posecast/codec/packed.h"
#include "posecast/datagram/format.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/frame.pb.h"
#include "posecast/world/options.h"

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
    message.mutable_opening()->set_sliced(is_sliced_);
    if (is_sliced_) message.mutable_opening()->set_max_moment_ticks(MaxMomentTicks(context_.options));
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
  budget.Spend({frame.size()});
}

void FrameWriter::WriteViewAndEvents(const FramePlan& plan, std::span<const VisibleCharacter> characters,
                                     wire::BitWriter& bits, std::string& frame) {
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
  wire::WriteIds(left, bits);
  wire::WriteIds(entered, bits);
  wire::WriteEvents(events, context_.world.tick(), bits);
}

wire::SliceRecord FrameWriter::WriteRecord(VisibleCharacter& visible, double& work, std::string& records,
                                           std::string& frame) {
  wire::SliceRecord record{visible.id, wire::kNothing};
  if (visible.is_due) record.entry = visible.chain->CatchUp(visible.updates, records);
  if (record.entry == wire::kNothing) return record;
  // An update is encoded once for all who ask for it. A key and a new chain are made for this subscriber.
  work += (visible.is_listed && visible.updates > 0 ? 0.0F : kWorkOfANewChain) +
          1.0F / static_cast<float>(visible.chain->requests());
  record.gap = visible.is_listed ? context_.world.tick() - visible.updated_on : 0;
  visible.updates = visible.chain->length();
  visible.updated_on = context_.world.tick();

  const wire::CharacterCodec& codec = visible.chain->codec();
  record.names_terms = std::exchange(visible.facts_version, codec.facts_version()) != codec.facts_version();
  if (!record.names_terms) return record;
  context_.dictionary.Define(visible.chain->coding_term(), sent_, frame);
  for (const wire::Fact& fact : codec.facts()) context_.dictionary.Define(fact.term, sent_, frame);
  return record;
}

void FrameWriter::WritePacked(const FramePlan& plan, std::span<VisibleCharacter> characters, Budget& budget,
                              double& work, std::string& frame) {
  const size_t header_bytes = frame.size();
  v1::Frame message;
  std::string& packed = *message.mutable_packed();
  wire::BitWriter bits(packed);
  WriteViewAndEvents(plan, characters, bits, frame);

  std::string records;
  std::vector<wire::SliceRecord> sliced;
  std::vector<size_t> ends;  // Where each of `sliced` ends in `records`.
  Budget::FrameSize size;
  for (VisibleCharacter& visible : characters) {
    const size_t before = records.size();
    const bool is_new_chain = visible.updates == 0;
    const wire::SliceRecord record = WriteRecord(visible, work, records, frame);
    if (record.entry == wire::kOneUpdate) {
      size.update_cost += budget.CostOfUpdate(visible.tier);
    } else {
      (is_new_chain ? size.one_off : size.catch_up) += records.size() - before;
    }
    if (!is_sliced_) {
      bits.Count(record.entry);
    } else if (record.entry != wire::kNothing) {
      sliced.push_back(record);
      ends.push_back(records.size());
    }
  }
  bits.Align();
  size.one_off += frame.size() - header_bytes;
  if (frame.size() > header_bytes) defined_on_ = context_.world.tick();

  if (is_sliced_) {
    for (size_t i = 0, begin = 0; i < sliced.size(); begin = ends[i++])
      sliced[i].bytes = std::string_view(records).substr(begin, ends[i] - begin);
    for (std::string& slice : wire::WriteSlices({context_.world.tick(), defined_on_}, sliced, wire::kLargestChunk))
      message.add_slices(std::move(slice));
  } else {
    packed += records;
  }
  std::ignore = message.AppendToString(&frame);
  size.bytes = frame.size();
  budget.Spend(size);
}

}  // namespace posecast
