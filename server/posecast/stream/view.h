#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "posecast/stream/chains.h"
#include "posecast/stream/grid.h"
#include "posecast/stream/sight.h"
#include "posecast/wire/interest.h"

namespace posecast {

// A character in one subscriber's view.
struct Seen {
  CharacterId id = 0;
  uint32_t place = 0;  // In World::characters(), on the tick of the last update.
  double distance = 0;
  uint32_t distance_tier = 0;
  uint32_t least_tier = 0;  // That it would be in without a budget.
  uint32_t tier = 0;
  bool keeps_full_detail = false;

  bool is_listed = false;       // In this stream's frames.
  bool has_had_events = false;  // In this stream or the one that it resumes.

  std::shared_ptr<Chain> chain;
  uint64_t updates = 0;        // Of that chain, that it has had.
  uint64_t facts_version = 0;  // Whose terms it has had.
  uint64_t updated_on = 0;     // A tick.
  bool is_due = false;
};

// Whom one subscriber sees, and in which tier by their distance.
class View {
 public:
  struct Wishes {
    // Whether the interest has the character wherever it is.
    bool Lists(CharacterId id) const;

    const Interest& interest;
    const Sight& sight;
    const Whereabouts& whereabouts;
    std::span<const CharacterId> withheld;  // These are left out of this frame, although they may be allowed now.
    bool lists_followers;                   // Whether those that `interest` lists bring their followers.
    uint32_t penalty;
    uint32_t last_tier;
  };

  // Those who were in view of an earlier stream.
  void Resume(std::vector<CharacterId> ids);
  // Returns those who are no longer in it.
  std::vector<Seen> Update(const World& world, Grid& grid, const Wishes& wishes);

  bool Allows(CharacterId id, const Wishes& wishes) const;
  const std::optional<glm::dvec3>& centre() const { return centre_; }
  // How many characters the last update had to consider.
  size_t considered() const { return considered_; }

  // By id.
  std::span<Seen> seen() { return seen_; }
  std::span<const Seen> seen() const { return seen_; }
  size_t size() const { return seen_.size(); }
  bool Contains(CharacterId id) const;
  bool WouldContain(CharacterId id, const glm::dvec3& position, const Wishes& wishes) const;

 private:
  struct Candidate {
    uint32_t place;
    double distance;
  };

  std::vector<Candidate> FindNearby(const World& world, Grid& grid, const Wishes& wishes);
  std::vector<Candidate> FindAll(const World& world, Grid& grid, const Wishes& wishes);
  void DropOrphans(const World& world, const Sight& sight, std::vector<Candidate>& found) const;
  // Makes them the view, and returns those who are no longer in it.
  std::vector<Seen> Admit(const World& world, std::span<const Candidate> found);
  void MoveCentre(const World& world, const Wishes& wishes);

  std::vector<Seen> seen_;
  std::optional<glm::dvec3> centre_;
  size_t considered_ = 0;
  double last_rank_ = 0;  // Of the furthest of the nearest.
};

}  // namespace posecast
