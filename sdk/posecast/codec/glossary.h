#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <variant>

#include "posecast/codec/allowance.h"
#include "posecast/codec/character_codec.h"
#include "posecast/wire/frame.h"

namespace posecast::v1 {
class Term;
class Library;
}  // namespace posecast::v1

namespace posecast::wire {

// The rigs and terms that one stream has defined.
class Glossary {
 public:
  struct RigCoding {
    std::shared_ptr<const RigInfo> rig;
    Coding coding;
  };

  // What a character's facts say.
  struct Meaning {
    std::shared_ptr<const Facts> facts;
    std::vector<const Library*> libraries;
  };

  explicit Glossary(ClipSource clips) : clip_source_(std::move(clips)) {}

  absl::Status Learn(const v1::Frame& message);

  // What these point to lives as long as the glossary.
  absl::StatusOr<std::shared_ptr<const RigInfo>> FindRig(uint64_t id) const;
  absl::StatusOr<const RigCoding*> FindCoding(uint64_t term) const { return Find<RigCoding>(term); }
  absl::StatusOr<const Event*> FindEvent(uint64_t term) const { return Find<Event>(term); }
  absl::StatusOr<Meaning> Interpret(std::span<const Fact> facts, const Skeleton& skeleton, Allowance& allowance) const;

 private:
  struct RigLibrary {
    int joints;
    Library library;
  };

  struct Name {
    enum class Of : uint8_t { kParameter, kCurve, kClip, kBodyGroup, kGameId, kFollow };

    Of of;
    std::string name;
  };

  using Term = std::variant<RigCoding, RigLibrary, ActiveState, Event, Name>;

  template <typename Kind>
  absl::StatusOr<const Kind*> Find(uint64_t term) const {
    const auto found = terms_.find(term);
    if (found == terms_.end() || !std::holds_alternative<Kind>(found->second))
      return absl::DataLossError("a frame uses a term that the stream has not defined");
    return &std::get<Kind>(found->second);
  }

  absl::StatusOr<Term> ReadTerm(const v1::Term& message);
  absl::StatusOr<Term> ReadLibrary(const v1::Library& message);
  static absl::Status AddNamed(const Name& name, const std::string& data, Facts& facts);

  ClipSource clip_source_;
  std::map<uint64_t, std::shared_ptr<const RigInfo>> rigs_;
  std::map<std::pair<uint64_t, uint64_t>, std::shared_ptr<const Clip>> clips_;  // By their rig's id, and their own.
  std::unordered_map<uint64_t, Term> terms_;
};

}  // namespace posecast::wire
