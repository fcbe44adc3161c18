#include "posecast/codec/decoder/received_dictionary.h"

#include <utility>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/codec/packed.h"
#include "posecast/messages/clip_messages.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/rig_messages.h"
#include "posecast/v1/frame.pb.h"

namespace posecast::wire {

absl::Status ReceivedDictionary::AddDefinitions(const v1::Frame& message) {
  // A repeated definition is ignored, since characters point to the first.
  for (const v1::RigInfo& rig : message.rigs()) {
    POSECAST_ASSIGN(RigInfo info, Read(rig));
    rigs_.try_emplace(rig.id(), std::make_shared<const RigInfo>(std::move(info)));
  }
  for (const v1::Term& term : message.terms()) {
    POSECAST_ASSIGN(Term read, ReadTerm(term));
    const auto [entry, is_new] = terms_.try_emplace(term.id(), std::move(read));
    if (is_new && term.has_library()) FillLibrary(term.library(), std::get<RigLibrary>(entry->second));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const RigInfo>> ReceivedDictionary::FindRig(uint64_t id) const {
  const auto found = rigs_.find(id);
  if (found == rigs_.end()) return absl::DataLossError("a frame names a rig that the stream has not described");
  return found->second;
}

absl::StatusOr<ReceivedDictionary::Term> ReceivedDictionary::ReadTerm(const v1::Term& message) {
  switch (message.kind_case()) {
    case v1::Term::kCoding: {
      POSECAST_ASSIGN(std::shared_ptr<const RigInfo> rig, FindRig(message.coding().rig()));
      POSECAST_ASSIGN(Coding coding, Read(message.coding(), rig->skeleton));
      return RigCoding{std::move(rig), std::move(coding)};
    }
    case v1::Term::kLibrary:
      return ReadLibrary(message.library());
    case v1::Term::kState:
      return ActiveState{message.state().machine(), message.state().state()};
    case v1::Term::kEvent:
      return Read(message.event());
    case v1::Term::kParameter:
      return Name{Name::Kind::kParameter, message.parameter()};
    case v1::Term::kCurve:
      return Name{Name::Kind::kCurve, message.curve()};
    case v1::Term::kClip:
      return Name{Name::Kind::kClip, message.clip()};
    case v1::Term::kBodyGroup:
      return Name{Name::Kind::kBodyGroup, message.body_group()};
    case v1::Term::kGameId:
      return Name{Name::Kind::kGameId};
    case v1::Term::kFollow:
      return Name{Name::Kind::kFollow};
    case v1::Term::KIND_NOT_SET:
      break;
  }
  return absl::DataLossError("a term is of no known kind");
}

absl::StatusOr<ReceivedDictionary::Term> ReceivedDictionary::ReadLibrary(const v1::Library& message) const {
  POSECAST_ASSIGN(const std::shared_ptr<const RigInfo> rig, FindRig(message.rig()));
  RigLibrary read{rig->skeleton.size()};
  for (const v1::Library::Mask& mask : message.masks()) {
    if (mask.weights_size() != read.joints) return absl::DataLossError("a mask does not fit its rig");
    read.library.masks.emplace_back(std::vector(mask.weights().begin(), mask.weights().end()),
                                    std::vector(mask.morph_weights().begin(), mask.morph_weights().end()));
  }
  return read;
}

void ReceivedDictionary::FillLibrary(const v1::Library& message, RigLibrary& library) {
  const RigInfo* rig = rigs_.at(message.rig()).get();
  for (const uint64_t id : message.clips()) {
    const auto known = clips_.find({rig->id, id});
    if (known == clips_.end()) {
      vacancies_.emplace(id, Vacancy{rig, &library, library.library.clips.size()});
      wanted_clips_.insert(id);
      ++library.missing_clips;
    }
    library.library.clips.push_back(known != clips_.end() ? known->second : nullptr);
  }
}

std::vector<uint64_t> ReceivedDictionary::TakeWantedClips() {
  const std::set<uint64_t> wanted = std::exchange(wanted_clips_, {});
  return {wanted.begin(), wanted.end()};
}

absl::Status ReceivedDictionary::AddClip(uint64_t id, const std::string& bytes) {
  if (Hash(bytes) != id) return absl::DataLossError("a clip's bytes are not those of its id");
  for (auto found = vacancies_.lower_bound(id); found != vacancies_.end() && found->first == id;) {
    const auto& [rig, library, index] = found->second;
    if (!clips_.contains({rig->id, id})) {
      POSECAST_ASSIGN(auto parsed, ParseClip(bytes, rig->skeleton));
      clips_[{rig->id, id}] = std::move(parsed);
    }
    library->library.clips[index] = clips_[{rig->id, id}];
    --library->missing_clips;
    found = vacancies_.erase(found);
  }
  return absl::OkStatus();
}

absl::Status ReceivedDictionary::AddNamed(const Name& name, const std::string& data, Facts& facts) {
  if (name.kind == Name::Kind::kCurve) facts.curves[name.name] = NumberInData<float>(data);
  if (name.kind == Name::Kind::kClip) facts.clip = {name.name, NumberInData<float>(data)};
  if (name.kind == Name::Kind::kBodyGroup) facts.body_groups[name.name] = NumberInData<int32_t>(data);
  if (name.kind == Name::Kind::kGameId) facts.game_id = NumberInData<uint64_t>(data);
  if (name.kind == Name::Kind::kFollow) {
    v1::Follow follow;
    if (!follow.ParseFromString(data)) return absl::DataLossError("whom a character follows is malformed");
    facts.follow = Read(follow);
  }
  if (name.kind != Name::Kind::kParameter) return absl::OkStatus();
  v1::Value value;
  if (!value.ParseFromString(data)) return absl::DataLossError("a parameter's value is malformed");
  POSECAST_ASSIGN(facts.parameters[name.name], Read(value));
  return absl::OkStatus();
}

absl::StatusOr<ReceivedDictionary::DecodedFacts> ReceivedDictionary::DecodeFacts(std::span<const Fact> facts,
                                                                                 const Skeleton& skeleton,
                                                                                 DecodeBudget& budget) const {
  const auto decoded = std::make_shared<Facts>();
  DecodedFacts result{decoded};
  for (const auto& [term, data] : facts) {
    const auto found = terms_.find(term);
    const Term* definition = found != terms_.end() ? &found->second : nullptr;
    if (const auto* state = std::get_if<ActiveState>(definition)) {
      POSECAST_TRY(budget.Spend(sizeof(*state) + state->machine.size() + state->state.size()));
      decoded->states.push_back(*state);
    } else if (const auto* name = std::get_if<Name>(definition)) {
      POSECAST_TRY(budget.Spend(sizeof(*name) + name->name.size() + data.size()));
      POSECAST_TRY(AddNamed(*name, data, *decoded));
    } else if (const auto* library = std::get_if<RigLibrary>(definition);
               library != nullptr && library->joints == skeleton.size()) {
      const size_t index = NumberInData<uint8_t>(data);
      result.libraries.resize(std::max(result.libraries.size(), index + 1));
      result.libraries[index] = &library->library;
      result.terms.push_back(library);
    } else {
      return absl::DataLossError("a character's facts use a term that is undefined, or does not fit");
    }
  }
  return result;
}

}  // namespace posecast::wire
