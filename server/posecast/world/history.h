#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "posecast/base/prefetch.h"
#include "posecast/world/box_tree.h"
#include "posecast/world/character.h"
#include "posecast/world/chunks.h"
#include "posecast/world/trace.h"

namespace posecast {

// A world's last ticks, as recipes.
class History {
  using Roster = std::vector<Identity>;

  // One chunk of one tick.
  struct Page {
    std::shared_ptr<const Roster> roster;
    const Identity* identities = nullptr;  // The roster's.
    std::vector<Footprint> footprints;
    std::vector<Operation> operations;
    int uses = 0;  // Since those last grew, up to a few.
  };

 public:
  // How far hitboxes can get out of the spheres of one tick's tree, on the way between that tick and another.
  struct Spread {
    // A character that moves so far, or is carried so far, that it would widen every search. It is found on its own.
    struct Sprinter {
      uint32_t place;  // In the first tick; or with an overshoot, in the second.
      glm::dvec3 from;
      glm::dvec3 to;
      double step;
      double radius;
    };

    double step = 0;   // The furthest that anyone else moves over the whole way, other than by a teleport.
    double swell = 0;  // The most that anyone's sphere has to grow, at any point of the way.
    std::vector<Sprinter> sprinters;  // By place.
    BoxTree sprinter_tree;            // Of indices in those. Each sphere has been grown by its sprinter's step.
  };

  // Its characters are by id.
  class Tick {
   public:
    size_t size() const { return size_; }
    const Identity& identity(size_t place) const { return pages_[place / kChunkSize].identities[place % kChunkSize]; }
    const Footprint& footprint(size_t place) const { return pages_[place / kChunkSize].footprints[place % kChunkSize]; }
    Trace operator[](size_t place) const {
      const Operation* operations = pages_[place / kChunkSize].operations.data();
      const Footprint* own = &footprint(place);
      const uint32_t first = place % kChunkSize == 0 ? 0 : own[-1].operations_end;
      return {&identity(place), own, {operations + first, operations + own->operations_end}, place};
    }
    // Of what [] reads.
    void Prefetch(size_t place) const {
      const Footprint* own = &footprint(place);
      posecast::Prefetch(own->operations_end);
      if (place % kChunkSize != 0) posecast::Prefetch(own[-1].operations_end);
    }

    bool IsAt(size_t place, CharacterId id) const { return place < size_ && identity(place).id == id; }
    std::optional<size_t> PlaceOf(CharacterId id) const;
    std::optional<Trace> Find(CharacterId id, size_t likely_place = 0) const;
    // The place of the character that the one at `place` follows.
    std::optional<size_t> ParentOf(size_t place) const;
    // Of their places.
    const BoxTree& tree() const;

   private:
    friend History;

    struct KnownSpread {
      uint64_t from_tick;
      int overshoot;
      Spread spread;
    };

    std::span<const PoseBounds> bounds() const;

    int LongestChainOfFollowers() const;
    // The radius of a sphere about the character's position that holds its hitboxes.
    double RadiusOf(size_t place) const;

    std::vector<Page> pages_;
    size_t size_ = 0;
    // These are made when they are first asked for.
    mutable std::vector<PoseBounds> bounds_;
    mutable BoxTree tree_;
    mutable bool has_tree_ = false;
    mutable std::vector<KnownSpread> spreads_;  // From earlier ticks to this one.
  };

  // Writes, or writes again, one chunk of the open tick. Several threads may each have one.
  class Writer {
   public:
    Writer(History& history, size_t chunk);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer();

    // Each of the chunk's, in order.
    void Add(CharacterId id, const SavedCharacter& character);

   private:
    void Enrol(CharacterId id, const SavedCharacter& character);

    History& history_;
    Page& page_;
    graph::Workspace& workspace_ = ThreadWorkspace();
    std::shared_ptr<const Roster> last_roster_;
    std::span<const Identity> last_;      // Empty once someone differs from it.
    std::shared_ptr<Roster> new_roster_;  // From then on.
    size_t added_ = 0;
  };

  // It keeps that many besides the newest, which is at first an empty tick 0. An open tick takes the oldest's place.
  explicit History(size_t ticks) : ticks_(ticks + 1) {}

  // After the newest, or in place of one that it has, whose successors it forgets. Any other starts it afresh.
  void Open(uint64_t tick, size_t characters);
  // Makes it the newest.
  void Close() { newest_ = open_; }
  void ForgetAllButNewest() { oldest_ = newest_; }
  // Frees what the history has kept for a library that none of its ticks names any more.
  void ForgetLibrary(const Library* library);

  uint64_t oldest() const { return oldest_; }
  uint64_t newest() const { return newest_; }
  const Tick& operator[](uint64_t tick) const { return ticks_[tick % ticks_.size()]; }
  // Returns how far characters may move between two ticks, which is how much a hit search must be widened. It also
  // covers extrapolation past the second tick, by `overshoot` times that motion. The result is valid until the next
  // call.
  const Spread& SpreadBetween(uint64_t from_tick, uint64_t to_tick, int overshoot) const;

 private:
  Tick& open() { return ticks_[open_ % ticks_.size()]; }
  // Adds the `fast` characters and their followers to the spread's sprinters. `fast` is sorted by place.
  static void ListSprinters(const Tick& shown, std::span<const Spread::Sprinter> fast, int overshoot, Spread& spread);
  std::span<const Library* const> Keep(const graph::Instance& instance);

  std::vector<Tick> ticks_;
  uint64_t oldest_ = 0;
  uint64_t newest_ = 0;
  uint64_t open_ = 0;

  // A character's own list changes with its slots, so identities point to these.
  struct ByContent {
    using is_transparent = void;
    bool operator()(std::span<const Library* const> a, std::span<const Library* const> b) const {
      return std::ranges::lexicographical_compare(a, b);
    }
  };
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
  std::set<std::vector<const Library*>, ByContent> library_lists_;
};

}  // namespace posecast
