#include "posecast/stream/terms.h"

#include "posecast/graph/event_log.h"
#include "posecast/stream/precision.h"
#include "posecast/v1/frame.pb.h"
#include "posecast/wire/internal/rig_messages.h"

namespace posecast {

void DefineRig(const Rig& rig, Defined& defined, std::string& frame) {
  if (!defined.rigs.insert(rig.info.id).second) return;
  v1::Frame message;
  wire::Write(rig.info, *message.add_rigs());
  std::ignore = message.AppendToString(&frame);
}

uint32_t Terms::Find(const void* thing, const void* owner, const Rig* rig, absl::FunctionRef<void(v1::Term&)> write) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = terms_.try_emplace({thing, owner}, definitions_.size());
  if (is_new) {
    v1::Frame frame;
    v1::Term& term = *frame.add_terms();
    term.set_id(entry->second);
    write(term);
    definitions_.push_back({frame.SerializeAsString(), rig});
  }
  return entry->second;
}

uint32_t Terms::OfState(const std::string* slot, const std::string& machine, const std::string& state) {
  return Find(&state, slot, nullptr, [&](v1::Term& term) {
    term.mutable_state()->set_machine(slot != nullptr ? *slot + '/' + machine : machine);
    term.mutable_state()->set_state(state);
  });
}

uint32_t Terms::OfEvent(const std::string* slot, const EventType& type) {
  return Find(&type, slot, nullptr, [&](v1::Term& term) {
    v1::Event& event = *term.mutable_event();
    event.set_name(type.name);
    event.set_kind(static_cast<v1::EventKind>(type.kind));
    event.set_payload(type.payload);
    event.set_source(graph::SourceOf(type, slot));
  });
}

uint32_t Terms::OfParameter(const std::string& name) {
  return Find(&name, nullptr, nullptr, [&](v1::Term& term) { term.set_parameter(name); });
}

uint32_t Terms::OfCurve(const std::string& name) {
  return Find(&name, nullptr, nullptr, [&](v1::Term& term) { term.set_curve(name); });
}

uint32_t Terms::OfClip(const std::string& name) {
  return Find(&name, nullptr, nullptr, [&](v1::Term& term) { term.set_clip(name); });
}

uint32_t Terms::OfBodyGroup(const std::string& name) {
  std::unique_lock lock(mutex_);
  const std::string* kept = &*body_groups_.insert(name).first;
  lock.unlock();
  return Find(kept, nullptr, nullptr, [&](v1::Term& term) { term.set_body_group(name); });
}

uint32_t Terms::OfGameId() {
  return Find(nullptr, nullptr, nullptr, [](v1::Term& term) { term.set_game_id(true); });
}

uint32_t Terms::OfFollow() {
  return Find(nullptr, this, nullptr, [](v1::Term& term) { term.set_follow(true); });
}

uint32_t Terms::OfLibrary(const graph::Program& program) {
  const Skeleton& skeleton = program.rig->skeleton();
  return Find(&program.library, nullptr, program.rig.get(), [&](v1::Term& term) {
    v1::Library& library = *term.mutable_library();
    library.set_rig(program.rig->info.id);
    for (const std::shared_ptr<const Clip>& clip : program.library.clips)
      library.add_clips(clips_.Add(*clip, skeleton));
    for (const Mask& mask : program.library.masks)
      library.add_masks()->mutable_weights()->Add(mask.row(), mask.row() + skeleton.size());
  });
}

const Terms::CodingTerm& Terms::OfCoding(const Rig& rig, size_t tier, bool has_recipes) {
  const auto [entry, is_new] = codings_.try_emplace({&rig, tier, has_recipes});
  auto& [number, coding] = entry->second;
  if (!is_new) return entry->second;

  coding = CodingFor(rig, tiers_[tier]);
  coding.tier = static_cast<uint32_t>(tier);
  coding.has_recipes = has_recipes;
  if (has_recipes) coding.SetJoints(0);
  number = Find(&coding, nullptr, &rig, [&](v1::Term& term) {
    wire::Write(entry->second.coding, *term.mutable_coding());
    term.mutable_coding()->set_rig(rig.info.id);
  });
  return entry->second;
}

void Terms::Define(uint32_t term, Defined& defined, std::string& frame) const {
  if (term >= defined.terms.size()) defined.terms.resize(definitions_.size());
  if (defined.terms[term]) return;
  defined.terms[term] = true;
  if (const Rig* rig = definitions_[term].rig) DefineRig(*rig, defined, frame);
  frame += definitions_[term].frame;
}

}  // namespace posecast
