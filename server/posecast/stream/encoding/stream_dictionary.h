// The server's side of the stream dictionary. A *term* is a number by which packed frames refer to something, such as a
// state, an event or a *coding* (the quantization steps of one rig in one tier). Each stream is sent a term's
// definition once, before its first use.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "posecast/codec/coding.h"
#include "posecast/graph/program.h"
#include "posecast/stream/clip_store.h"
#include "posecast/wire/interest.h"

namespace posecast::v1 {
class Term;
}

namespace posecast {

// Records which rigs and terms one subscriber's stream has been sent the definitions of.
struct SentDefinitions {
  std::set<uint64_t> rigs;
  std::vector<bool> terms;  // A flag for each term's number.
};

// Appends the serialized description of `rig` to `frame` and records that in `sent`, unless `sent` has it already.
void DefineRig(const Rig& rig, SentDefinitions& sent, std::string& frame);

// Assigns the terms of one world. All its subscribers share them, so that a character is encoded only once. Names,
// event types and programs are cached by address, so call ForgetAllBut whenever any of them is freed. Any thread may
// ask for a term, except where a function says otherwise.
class StreamDictionary {
 public:
  // What a coding depends on, besides its rig.
  struct CodingChoice {
    auto operator<=>(const CodingChoice&) const = default;

    size_t tier = 0;
    int size_class = 0;        // See SizeClassOf.
    bool has_recipes = false;  // Whether it is for a stream of recipes, and so has no steps for joints.
    bool has_morphs = false;   // Whether it may have the weights of morph targets.
  };

  // How one rig is quantized in one tier, and the term that names that coding.
  struct CodingTerm {
    uint32_t term;
    wire::Coding coding;
    std::shared_ptr<const Rig> rig;
    CodingChoice choice;
  };

  StreamDictionary(std::vector<Tier> tiers, ClipStore& clips) : tiers_(std::move(tiers)), clips_(clips) {}

  // Each of these returns the term for its argument, and makes one on first use. `slot` is the name of the slot that an
  // attached graph is in, or null for the main graph.
  uint32_t TermForState(const std::string* slot, const std::string& machine, const std::string& state);
  uint32_t TermForEvent(const std::string* slot, const EventType& type);
  uint32_t TermForParameter(const std::string& name);
  uint32_t TermForCurve(const std::string& name);
  uint32_t TermForClip(const std::string& name);
  uint32_t TermForBodyGroup(const std::string& name);
  // These two return the terms that label a character's game id, and its attachment to a parent, among its facts.
  uint32_t TermForGameId();
  uint32_t TermForFollow();
  // Returns the term for the clips and masks of `program`, and adds the clips to the clip store.
  uint32_t TermForLibrary(const graph::Program& program);
  // Returns a coding of `rig`, with its term. Only the world's thread may call this.
  std::shared_ptr<const CodingTerm> TermForCoding(const std::shared_ptr<const Rig>& rig, const CodingChoice& choice);

  // Appends the definition of `term` to `frame`, preceded by that of the rig it needs. It skips whichever `sent` has
  // already, and records the rest there. No other thread may be using the dictionary.
  void Define(uint32_t term, SentDefinitions& sent, std::string& frame) const;
  // Clears the cache of addresses, and drops every term that is not in `kept`. Term numbers are never reused. No other
  // thread may be using the dictionary.
  void ForgetAllBut(const std::set<uint32_t>& kept);

 private:
  // What a stream must be sent before it can use one term.
  struct Definition {
    std::string frame;            // A serialized v1::Frame that has only this term.
    std::optional<uint64_t> rig;  // The id of the rig that the term needs.
  };

  // Returns the term that is cached under the pair of addresses `thing` and `owner`. On a miss it calls `write` to fill
  // in the definition, and equal definitions share a term. `rig` is the rig that the definition refers to, or null.
  uint32_t Intern(const void* thing, const void* owner, const Rig* rig, absl::FunctionRef<void(v1::Term&)> write);

  std::vector<Tier> tiers_;
  ClipStore& clips_;
  // The results of TermForCoding, by its arguments.
  std::map<std::pair<const Rig*, CodingChoice>, std::shared_ptr<const CodingTerm>> codings_;

  std::mutex mutex_;                   // Guards all that follows.
  std::set<std::string> body_groups_;  // Copies of their names, which have no lasting address elsewhere.
  absl::flat_hash_map<std::pair<const void*, const void*>, uint32_t> by_address_;  // The cache of Intern.
  std::map<std::string, uint32_t> by_content_;                                     // Terms by serialized definition.
  absl::flat_hash_map<uint32_t, Definition> definitions_;
  std::map<uint64_t, std::string> rig_frames_;  // Each rig's serialized description, by its id.
  uint32_t next_ = 0;                           // The next term's number.
};

}  // namespace posecast
