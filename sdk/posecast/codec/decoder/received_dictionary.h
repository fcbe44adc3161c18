// The client's copy of the dictionary that a stream builds up. A *term* is an entry in it, such as a state, an event or
// a Coding, which packed frames refer to by id.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <set>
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

  // A `library` term, with the number of joints of the rig that it is for.
  struct RigLibrary {
    int joints;
    Library library;
    size_t missing_clips = 0;  // How many of the library's clips are still null, because they have not been added.
  };

  // A character's facts with their terms looked up.
  struct DecodedFacts {
    // Returns whether all the clips of the libraries have been added.
    bool HasClips() const {
      return std::ranges::all_of(terms, [](const RigLibrary* term) { return term->missing_clips == 0; });
    }

    std::shared_ptr<const Facts> facts;
    std::vector<const Library*> libraries;  // The libraries of its recipes, by index. Some may be null.
    std::vector<const RigLibrary*> terms;   // The terms that define those libraries.
  };

  // Adds the rigs and terms that the frame defines.
  absl::Status AddDefinitions(const v1::Frame& message);
  // These two implement the FrameDecoder functions of the same names.
  std::vector<uint64_t> TakeWantedClips();
  absl::Status AddClip(uint64_t id, const std::string& bytes);

  // These look up a rig or a term by id, and fail if the stream has not defined it. The results live as long as the
  // dictionary.
  absl::StatusOr<std::shared_ptr<const RigInfo>> FindRig(uint64_t id) const;
  absl::StatusOr<const RigCoding*> FindCoding(uint64_t term) const { return Find<RigCoding>(term); }
  absl::StatusOr<const Event*> FindEvent(uint64_t term) const { return Find<Event>(term); }
  // Decodes a character's `facts` by looking up their terms, and charges the result's memory to `budget`.
  absl::StatusOr<DecodedFacts> DecodeFacts(std::span<const Fact> facts, const Skeleton& skeleton,
                                           DecodeBudget& budget) const;

 private:
  // An entry of a library that waits for its clip.
  struct Vacancy {
    const RigInfo* rig;
    RigLibrary* library;
    size_t index;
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
  // Converts a `library` term, without its clips.
  absl::StatusOr<Term> ReadLibrary(const v1::Library& message) const;
  // Gives a new library those of its clips that have been added already, and notes the others as wanted.
  void FillLibrary(const v1::Library& message, RigLibrary& library);
  // Parses a fact's data, and stores it in the field of `facts` that `name` stands for.
  static absl::Status AddNamed(const Name& name, const std::string& data, Facts& facts);

  std::map<uint64_t, std::shared_ptr<const RigInfo>> rigs_;
  // The clips fetched so far, by rig id and clip id.
  std::map<std::pair<uint64_t, uint64_t>, std::shared_ptr<const Clip>> clips_;
  std::unordered_map<uint64_t, Term> terms_;
  std::multimap<uint64_t, Vacancy> vacancies_;  // The key is the id of the missing clip.
  std::set<uint64_t> wanted_clips_;             // The clips that TakeWantedClips() has not returned yet.
};

}  // namespace posecast::wire
