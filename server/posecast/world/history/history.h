// A world's recent ticks, kept as recipes and placements, from which any character can be posed again for a hit query.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "posecast/base/assert.h"
#include "posecast/base/prefetch.h"
#include "posecast/world/characters/character_data.h"
#include "posecast/world/chunks.h"
#include "posecast/world/history/history_entry.h"
#include "posecast/world/hits/box_tree.h"

namespace posecast::world_internal {

// Bounds how far hitboxes can move outside one tick's bounding spheres, between that tick and another. A hit query at a
// time between the two ticks widens its search by this much.
struct MotionBounds {
  // A character that moves so far between the ticks, by itself or with its parent, that allowing for it would widen
  // every search. Queries search for fast movers separately.
  struct FastMover {
    uint32_t index;   // Its index in the first tick, or in the second tick when extrapolating.
    glm::dvec3 from;  // Its position on the first tick.
    glm::dvec3 to;    // Its position on the second tick.
    double move;      // The furthest that it, or any character that carries it, moves between the ticks.
    double radius;    // The radius of its bounding sphere.
  };

  double longest_move = 0;             // The furthest that any character moves, except fast movers and teleports.
  double radius_growth = 0;            // The most that any bounding sphere has to grow, at any time between the ticks.
  std::vector<FastMover> fast_movers;  // Sorted by index.
  BoxTree fast_mover_tree;  // Its items are indices in `fast_movers`. Each sphere is grown by its character's `move`.
};

// A ring buffer of a world's last ticks. One tick at a time is *open*, and several threads write it, each a chunk
// (kChunkSize characters) at a time. All else is for the world's thread, including the const functions that fill a
// cache: tree() and MotionBetween().
class History {
  using Identities = std::vector<Identity>;

  // The characters of one chunk on one tick.
  struct Page {
    std::shared_ptr<const Identities> shared_identities;  // Later ticks share this until any of it changes.
    const Identity* identities = nullptr;                 // The data of `shared_identities`, to save a load.
    std::vector<RootSample> roots;
    std::vector<Operation> operations;  // All the chunk's recipes, one after another.
    int writes_since_growth = 0;        // The number of writes since `operations` last grew, up to kWritesToSettle.
  };

 public:
  // All the characters of one tick, in order of id.
  class Tick {
   public:
    size_t size() const { return size_; }
    const Identity& identity(size_t index) const {
      POSECAST_ASSERT(index < size_);
      return pages_[index / kChunkSize].identities[index % kChunkSize];
    }
    const RootSample& root(size_t index) const {
      POSECAST_ASSERT(index < size_);
      return pages_[index / kChunkSize].roots[index % kChunkSize];
    }
    HistoryEntry operator[](size_t index) const {
      const Operation* operations = pages_[index / kChunkSize].operations.data();
      const RootSample* own = &root(index);
      const uint32_t first = index % kChunkSize == 0 ? 0 : own[-1].operations_end;
      return {&identity(index), own, {operations + first, operations + own->operations_end}, index};
    }
    // Prefetches the data that operator[] reads.
    void Prefetch(size_t index) const {
      const RootSample* own = &root(index);
      posecast::Prefetch(own->operations_end);
      if (index % kChunkSize != 0) posecast::Prefetch(own[-1].operations_end);
    }

    // Returns whether character `id` is at `index`, which may be out of range.
    bool IsAt(size_t index, CharacterId id) const { return index < size_ && identity(index).id == id; }
    // These look up character `id`, and return nothing if it did not exist on this tick. Find() looks at `likely_index`
    // first.
    std::optional<size_t> FindIndex(CharacterId id) const;
    std::optional<HistoryEntry> Find(CharacterId id, size_t likely_index = 0) const;
    // Returns the index of the parent of the character at `index`, or nothing if it has no parent on this tick.
    std::optional<size_t> ParentOf(size_t index) const;
    // Returns a tree of the bounding spheres of the characters that have hitboxes. Its items are their indices. The
    // first call builds it.
    const BoxTree& tree() const;

   private:
    friend History;

    // A cached result of MotionBetween() that ends at this tick.
    struct CachedMotion {
      uint64_t from_tick;
      int overshoot;
      MotionBounds bounds;
    };

    // Returns the bounds of each character's pose. The first call computes them.
    std::span<const PoseBounds> bounds() const;
    // Returns the number of links in the longest chain of followers.
    int LongestChainOfFollowers() const;
    // Returns the radius of the bounding sphere of the character's hitboxes, centred on its position. bounds() must
    // have run.
    double RadiusOf(size_t index) const;

    std::vector<Page> pages_;
    size_t size_ = 0;
    // These are caches, which are filled when they are first asked for.
    mutable std::vector<PoseBounds> bounds_;
    mutable BoxTree tree_;
    mutable bool has_tree_ = false;
    mutable std::vector<CachedMotion> cached_motions_;
  };

  // Writes one chunk of the open tick, or writes it again. Several threads may each have a writer for a different
  // chunk. The chunk is complete when its writer is destroyed.
  class Writer {
   public:
    Writer(History& history, size_t chunk);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer();

    // Writes the next character. Call it for each character of the chunk, in order. Returns the character's
    // activity, which is up to date only if the character is new to the history.
    Activity& Add(CharacterId id, const CharacterData& character);
    // Starts to fetch the activity of the character that will be added next, which is seldom in cache.
    void PrefetchActivity() const;

   private:
    // Appends the character's identity to a new list, because the previous tick's list cannot be shared.
    Activity& AddIdentity(CharacterId id, const CharacterData& character);

    History& history_;
    Page& page_;
    graph::Workspace& workspace_ = ThreadWorkspace();
    std::shared_ptr<const Identities> previous_identities_;  // The chunk's identities on the newest closed tick.
    std::span<const Identity> still_matching_;               // A view of that list, emptied at the first mismatch.
    std::shared_ptr<Identities> new_identities_;             // Null until the first mismatch with that list.
    size_t added_ = 0;                                       // The number of characters written so far.
  };

  // Keeps `ticks` ticks besides the newest, which is at first an empty tick 0. An open tick replaces the oldest.
  explicit History(size_t ticks) : ticks_(ticks + 1) {}

  // Opens `tick` for writing, with room for the given number of `characters`. Normally `tick` is newest() + 1. If the
  // history already has `tick`, all later ticks are dropped. Any other `tick` clears the history.
  void Open(uint64_t tick, size_t characters);
  // Makes the open tick the newest. All its chunks must have been written.
  void Close() { newest_ = open_; }
  void ForgetAllButNewest() { oldest_ = newest_; }
  // Frees the interned lists that contain `library`. No tick in the history may still refer to `library`.
  void ForgetLibrary(const Library* library);

  uint64_t oldest() const { return oldest_; }
  uint64_t newest() const { return newest_; }
  // Returns a tick from oldest() to newest().
  const Tick& operator[](uint64_t tick) const { return ticks_[tick % ticks_.size()]; }
  // Returns how far characters may move between two ticks, which is how much a hit search must be widened. It also
  // covers extrapolation past the second tick, by `overshoot` times that motion. The result is valid until the next
  // call.
  const MotionBounds& MotionBetween(uint64_t from_tick, uint64_t to_tick, int overshoot) const;

 private:
  // Orders lists of libraries by their contents.
  struct ByContent {
    using is_transparent = void;
    bool operator()(std::span<const Library* const> a, std::span<const Library* const> b) const {
      return std::ranges::lexicographical_compare(a, b);
    }
  };

  Tick& open_tick() { return ticks_[open_ % ticks_.size()]; }
  // Fills in the fast movers of `motion` and their tree, from the `fast` characters and their followers. `fast` is
  // sorted by index, and the indices refer to the tick `shown`.
  static void ListFastMovers(const Tick& shown, std::span<const MotionBounds::FastMover> fast, int overshoot,
                             MotionBounds& motion);
  // Returns an interned copy of the instance's list of libraries. The instance's own list changes when graphs are
  // attached to its slots, so the history cannot point to it. Any thread may call it.
  std::span<const Library* const> InternLibraries(const graph::Instance& instance);

  std::vector<Tick> ticks_;
  uint64_t oldest_ = 0;
  uint64_t newest_ = 0;
  uint64_t open_ = 0;  // The tick that was last opened.

  std::mutex library_lists_mutex_;
  std::set<std::vector<const Library*>, ByContent> library_lists_;  // The lists that InternLibraries() has made.
};

}  // namespace posecast::world_internal
