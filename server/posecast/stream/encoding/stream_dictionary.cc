#include "posecast/stream/encoding/stream_dictionary.h"

#include "posecast/base/assert.h"
#include "posecast/graph/runtime/delivered_event.h"
#include "posecast/messages/rig_messages.h"
#include "posecast/stream/encoding/precision.h"
#include "posecast/v1/frame.pb.h"

namespace posecast {

void DefineRig(const Rig& rig, SentDefinitions& sent, std::string& frame) {
  if (!sent.rigs.insert(rig.info.id).second) return;
  v1::Frame message;
  wire::Write(rig.info, *message.add_rigs());
  std::ignore = message.AppendToString(&frame);
}

uint32_t StreamDictionary::Intern(const void* thing, const void* owner, const Rig* rig,
                                  absl::FunctionRef<void(v1::Term&)> write) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new_address] = by_address_.try_emplace({thing, owner});
  if (!is_new_address) return entry->second;

  v1::Frame frame;
  v1::Term& term = *frame.add_terms();
  write(term);
  const auto [same, is_new] = by_content_.try_emplace(term.SerializeAsString(), next_);
  if (is_new) {
    term.set_id(next_);
    definitions_[next_++] = {frame.SerializeAsString(), rig != nullptr ? std::optional(rig->info.id) : std::nullopt};
    if (SentDefinitions nothing; rig != nullptr && !rig_frames_.contains(rig->info.id))
      DefineRig(*rig, nothing, rig_frames_[rig->info.id]);
  }
  return entry->second = same->second;
}

uint32_t StreamDictionary::TermForState(const std::string* slot, const std::string& machine, const std::string& state) {
  return Intern(&state, slot, nullptr, [&](v1::Term& term) {
    term.mutable_state()->set_machine(slot != nullptr ? *slot + '/' + machine : machine);
    term.mutable_state()->set_state(state);
  });
}

uint32_t StreamDictionary::TermForEvent(const std::string* slot, const EventType& type) {
  return Intern(&type, slot, nullptr, [&](v1::Term& term) {
    v1::Event& event = *term.mutable_event();
    event.set_name(type.name);
    event.set_kind(static_cast<v1::EventKind>(type.kind));
    event.set_payload(type.payload);
    event.set_source(graph::SourceOf(type, slot));
  });
}

uint32_t StreamDictionary::TermForParameter(const std::string& name) {
  return Intern(&name, nullptr, nullptr, [&](v1::Term& term) { term.set_parameter(name); });
}

uint32_t StreamDictionary::TermForCurve(const std::string& name) {
  return Intern(&name, nullptr, nullptr, [&](v1::Term& term) { term.set_curve(name); });
}

uint32_t StreamDictionary::TermForClip(const std::string& name) {
  return Intern(&name, nullptr, nullptr, [&](v1::Term& term) { term.set_clip(name); });
}

uint32_t StreamDictionary::TermForBodyGroup(const std::string& name) {
  std::unique_lock lock(mutex_);
  const std::string* kept = &*body_groups_.insert(name).first;
  lock.unlock();
  return Intern(kept, nullptr, nullptr, [&](v1::Term& term) { term.set_body_group(name); });
}

uint32_t StreamDictionary::TermForGameId() {
  return Intern(nullptr, nullptr, nullptr, [](v1::Term& term) { term.set_game_id(true); });
}

uint32_t StreamDictionary::TermForFollow() {
  return Intern(nullptr, this, nullptr, [](v1::Term& term) { term.set_follow(true); });
}

uint32_t StreamDictionary::TermForLibrary(const graph::Program& program) {
  const Skeleton& skeleton = program.rig->skeleton();
  return Intern(&program.library, nullptr, program.rig.get(), [&](v1::Term& term) {
    v1::Library& library = *term.mutable_library();
    library.set_rig(program.rig->info.id);
    for (const std::shared_ptr<const Clip>& clip : program.library.clips) library.add_clips(clips_.Add(clip, skeleton));
    for (const Mask& mask : program.library.masks) {
      v1::Library::Mask& message = *library.add_masks();
      message.mutable_weights()->Add(mask.row(), mask.row() + skeleton.size());
      message.mutable_morph_weights()->Add(mask.morph_weights().begin(), mask.morph_weights().end());
    }
  });
}

std::shared_ptr<const StreamDictionary::CodingTerm> StreamDictionary::TermForCoding(
    const std::shared_ptr<const Rig>& rig, const CodingChoice& choice) {
  std::shared_ptr<const CodingTerm>& known = codings_[{rig.get(), choice}];
  if (known != nullptr) return known;

  const auto made = std::make_shared<CodingTerm>(
      CodingTerm{0, CodingFor(*rig, AtOwnSize(tiers_[choice.tier], choice.size_class)), rig, choice});
  made->coding.tier = static_cast<uint32_t>(choice.tier);
  made->coding.has_recipes = choice.has_recipes;
  if (choice.has_recipes) made->coding.SetJoints(0);
  if (!choice.has_morphs) made->coding.morph_steps.clear();
  made->term = Intern(made.get(), nullptr, rig.get(), [&](v1::Term& term) {
    wire::Write(made->coding, *term.mutable_coding());
    term.mutable_coding()->set_rig(rig->info.id);
  });
  return known = made;
}

void StreamDictionary::Define(uint32_t term, SentDefinitions& sent, std::string& frame) const {
  POSECAST_ASSERT(term < next_);
  if (term >= sent.terms.size()) sent.terms.resize(next_);
  if (sent.terms[term]) return;
  sent.terms[term] = true;
  const auto& [bytes, rig] = definitions_.at(term);
  if (rig && sent.rigs.insert(*rig).second) frame += rig_frames_.at(*rig);
  frame += bytes;
}

void StreamDictionary::ForgetAllBut(const std::set<uint32_t>& kept) {
  by_address_.clear();
  body_groups_.clear();
  std::erase_if(codings_, [](const auto& entry) { return entry.second.use_count() == 1; });
  std::erase_if(by_content_, [&](const auto& entry) { return !kept.contains(entry.second); });
  absl::erase_if(definitions_, [&](const auto& entry) { return !kept.contains(entry.first); });

  std::set<std::optional<uint64_t>> rigs;
  for (const auto& [term, definition] : definitions_) rigs.insert(definition.rig);
  std::erase_if(rig_frames_, [&](const auto& entry) { return !rigs.contains(entry.first); });
}

}  // namespace posecast
