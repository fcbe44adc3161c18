// Works out, frame by frame, which characters one subscriber sees.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "posecast/stream/encoding/delta_chains.h"
#include "posecast/stream/visibility/spatial_grid.h"
#include "posecast/stream/visibility/visibility_filter.h"
#include "posecast/wire/interest.h"

namespace posecast {

// A character in one subscriber's view, and what that subscriber has been sent of it.
struct VisibleCharacter {
  CharacterId id = 0;
  uint32_t index = 0;              // Its index in World::characters(), as of the view's last update.
  double distance = 0;             // The distance from the view's centre, in metres.
  uint32_t distance_tier = 0;      // The tier that its distance alone gives it.
  uint32_t unbudgeted_tier = 0;    // The tier that it would be in without a budget.
  uint32_t tier = 0;               // The tier that it is sent in.
  bool keeps_full_detail = false;  // Whether the game has pinned it to the finest tier.

  bool is_listed = false;       // Whether this stream's frames have listed it as in view.
  bool has_had_events = false;  // Whether its events have been sent, in this stream or the one that it resumes.

  std::shared_ptr<DeltaChain> chain;  // The source of its updates. Null in the plain encoding.
  uint64_t updates = 0;               // How many of the chain's updates the subscriber has had. 0 asks for a key.
  uint64_t facts_version = 0;         // The version of the facts whose terms the subscriber has had.
  uint64_t updated_on = 0;            // The tick of the last update that was sent.
  bool is_due = false;                // Whether it is updated in the frame that is being made.
};

// Holds the characters that one subscriber sees, and gives each a tier by its distance.
class View {
 public:
  // All that decides who is in the view on one tick: what the subscriber asks for, and what it is allowed.
  struct Request {
    // Returns whether `interest` includes character `id` at any distance: by listing it, or by asking for everyone.
    bool Lists(CharacterId id) const;

    const Interest& interest;
    const VisibilityFilter& filter;
    const LocationTracker& locations;
    // Sorted ids that are left out of this frame, although they may be allowed now.
    std::span<const CharacterId> withheld;
    bool lists_followers;  // Whether the followers of the characters that `interest` lists are included too.
    uint32_t penalty;      // How many tiers coarser every character is to be.
    uint32_t last_tier;    // The world's coarsest tier.
  };

  // Seeds the view of a resumed stream with `ids`, the characters that the client says it had in view.
  void Resume(std::vector<CharacterId> ids);
  // Recomputes the view for the world's current tick, and returns the characters that have left it.
  std::vector<VisibleCharacter> Update(const WorldView& world, SpatialGrid& grid, const Request& request);

  // Returns whether character `id` may be shown in this frame: the filter allows it, and it is not withheld.
  bool Allows(CharacterId id, const Request& request) const;
  // Returns the point that distances are measured from, if the view has one.
  const std::optional<glm::dvec3>& centre() const { return centre_; }
  // Returns how many characters the last update had to consider, as a measure of its work.
  size_t considered() const { return considered_; }

  // These return the characters in view, sorted by id.
  std::span<VisibleCharacter> characters() { return characters_; }
  std::span<const VisibleCharacter> characters() const { return characters_; }
  size_t size() const { return characters_.size(); }
  bool Contains(CharacterId id) const;
  // Returns whether character `id` would be in view if it stood at `position`. It is for characters that were spawned
  // and removed between two frames.
  bool WouldContain(CharacterId id, const glm::dvec3& position, const Request& request) const;

 private:
  // A character that belongs in the view: its index in World::characters(), and its distance from the centre.
  struct Candidate {
    uint32_t index;
    double distance;
  };

  // Returns the allowed characters within the interest's radius, other than those that it lists by id. If the interest
  // sets `nearest`, it returns only that many, the closest.
  std::vector<Candidate> FindNearby(const WorldView& world, SpatialGrid& grid, const Request& request);
  // Returns all characters that belong in the view, sorted by index.
  std::vector<Candidate> FindAll(const WorldView& world, SpatialGrid& grid, const Request& request);
  // Removes the followers whose parents are neither in `found` nor allowed to enter the view.
  void DropOrphans(const WorldView& world, const VisibilityFilter& filter, std::vector<Candidate>& found) const;
  // Replaces the view's characters with `found`, keeping the state of those that stay. Returns those that have left.
  std::vector<VisibleCharacter> Admit(const WorldView& world, std::span<const Candidate> found);
  // Updates `centre_` to the position of the interest's `around` character, or else to the interest's fixed centre.
  void MoveCentre(const WorldView& world, const Request& request);

  std::vector<VisibleCharacter> characters_;
  std::optional<glm::dvec3> centre_;
  size_t considered_ = 0;
  double last_rank_ = 0;  // The cutoff distance of the last FindNearby, near which the next one starts searching.
};

}  // namespace posecast
