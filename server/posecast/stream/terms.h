#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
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

// What one subscriber's stream has defined.
struct Defined {
  std::set<uint64_t> rigs;
  std::vector<bool> terms;
};

// Appends a frame that describes the rig, unless the stream has.
void DefineRig(const Rig& rig, Defined& defined, std::string& frame);

// The numbers by which a world's packed frames name things. They are the same for all subscribers, so that a character
// is encoded once. Things are looked up by their addresses, so none may be freed without a call of ForgetAllBut.
// Any thread may use it.
class Terms {
 public:
  struct CodingTerm {
    uint32_t term;
    wire::Coding coding;
    std::shared_ptr<const Rig> rig;
  };

  Terms(std::vector<Tier> tiers, ClipStore& clips) : tiers_(std::move(tiers)), clips_(clips) {}

  // `slot` is null for the main graph's.
  uint32_t OfState(const std::string* slot, const std::string& machine, const std::string& state);
  uint32_t OfEvent(const std::string* slot, const EventType& type);
  uint32_t OfParameter(const std::string& name);
  uint32_t OfCurve(const std::string& name);
  uint32_t OfClip(const std::string& name);
  uint32_t OfBodyGroup(const std::string& name);
  uint32_t OfGameId();
  uint32_t OfFollow();
  uint32_t OfLibrary(const graph::Program& program);
  // Only from the world's thread.
  std::shared_ptr<const CodingTerm> OfCoding(const std::shared_ptr<const Rig>& rig, size_t tier, bool has_recipes);

  // Appends a frame that defines the term, unless the stream has. No other thread may be using this.
  void Define(uint32_t term, Defined& defined, std::string& frame) const;
  // Forgets every address, and every term but these. A number is never given out twice. No other thread may be using
  // this.
  void ForgetAllBut(const std::set<uint32_t>& kept);

 private:
  struct Definition {
    std::string frame;
    std::optional<uint64_t> rig;  // The id of the rig that the term needs.
  };

  uint32_t Find(const void* thing, const void* owner, const Rig* rig, absl::FunctionRef<void(v1::Term&)> write);

  std::vector<Tier> tiers_;
  ClipStore& clips_;
  std::map<std::tuple<const Rig*, size_t, bool>, std::shared_ptr<const CodingTerm>> codings_;

  std::mutex mutex_;
  std::set<std::string> body_groups_;
  absl::flat_hash_map<std::pair<const void*, const void*>, uint32_t> by_address_;
  std::map<std::string, uint32_t> by_content_;
  absl::flat_hash_map<uint32_t, Definition> definitions_;
  std::map<uint64_t, std::string> rig_frames_;
  uint32_t next_ = 0;
};

}  // namespace posecast
