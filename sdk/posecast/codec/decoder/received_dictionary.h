// The client's copy of the dictionary that a stream builds up. A *term* is an entry in it, such as a state, an event or
// a Coding, which packed frames refer to by id.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <variant>

#include "posecast/codec/character_codec.h"
#include "posecast/codec/decoder/decode_budget.h"
#include "posecast/wire/frame.h"

namespace posecast::v1 {
class Term;
class Library;
}  // namespace posecast::v1

namespace posecast::wire {

// Holds the rigs and terms that one stream has defined, and the clips that its libraries name. It belongs to the
// decoder's thread.
class ReceivedDictionary {
 public:
  // A `coding` term, which says how poses are quantized, with the rig that it is for.
  struct RigCoding {
    std::shared_ptr<const RigInfo> rig;
    Coding coding;
  };

  // A character's facts with their terms looked up.
  struct DecodedFacts {
    std::shared_ptr<const Facts> facts;
    std::vector<const Library*> libraries;  // The libraries of its recipes, by index. Some may be null.
  };

  explicit ReceivedDictionary(ClipSource clips) : clip_source_(std::move(clips)) {}

  // Adds the rigs and terms that the frame defines. For a library term it fetches any missing clips, which may block.
  absl::Status AddDefinitions(const v1::Frame& message);

  // These look up a rig or a term by id, and fail if the stream has not defined it. The results live as long as the
  // dictionary.
  absl::StatusOr<std::shared_ptr<const RigInfo>> FindRig(uint64_t id) const;
  absl::StatusOr<const RigCoding*> FindCoding(uint64_t term) const { return Find<RigCoding>(term); }
  absl::StatusOr<const Event*> FindEvent(uint64_t term) const { return Find<Event>(term); }
  // Decodes a character's `facts` by looking up their terms, and charges the result's memory to `budget`.
  absl::StatusOr<DecodedFacts> DecodeFacts(std::span<const Fact> facts, const Skeleton& skeleton,
                                           DecodeBudget& budget) const;

 private:
  // A `library` term, with the number of joints of the rig that it is for.
  struct RigLibrary {
    int joints;
    Library library;
  };

  // A term that only labels a fact, whose value is in the fact's data.
  struct Name {
    enum class Kind : uint8_t { kParameter, kCurve, kClip, kBodyGroup, kGameId, kFollow };

    Kind kind;
    std::string name;
  };

  using Term = std::variant<RigCoding, RigLibrary, ActiveState, Event, Name>;

  // Returns the term with id `term`. Fails if it is undefined, or is not a `Type`.
  template <typename Type>
  absl::StatusOr<const Type*> Find(uint64_t term) const {
    const auto found = terms_.find(term);
    if (found == terms_.end() || !std::holds_alternative<Type>(found->second))
      return absl::DataLossError("a frame uses a term that the stream has not defined");
    return &std::get<Type>(found->second);
  }

  // Converts a term's definition from its message.
  absl::StatusOr<Term> ReadTerm(const v1::Term& message);
  // Converts a `library` term, and fetches and parses those of its clips that are not in `clips_` yet.
  absl::StatusOr<Term> ReadLibrary(const v1::Library& message);
  // Parses a fact's data, and stores it in the field of `facts` that `name` stands for.
  static absl::Status AddNamed(const Name& name, const std::string& data, Facts& facts);

  ClipSource clip_source_;
  std::map<uint64_t, std::shared_ptr<const RigInfo>> rigs_;
  // The clips fetched so far, by rig id and clip id.
  std::map<std::pair<uint64_t, uint64_t>, std::shared_ptr<const Clip>> clips_;
  std::unordered_map<uint64_t, Term> terms_;
};

}  // namespace posecast::wire
