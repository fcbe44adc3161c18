// Keeps a world's history in sync with its characters.
#pragma once

#include <cstdint>
#include <vector>

#include "posecast/world/history/history.h"
#include "posecast/world/threads.h"

namespace posecast::world_internal {

class CharacterTable;

// Owns a world's History, and knows whether its newest tick still matches the characters. The first half of a tick
// writes every chunk, and the second half writes again only the chunks whose characters have moved since. Worker
// threads may call WriterOf(), and all else that is not const is for the world's thread.
class HistoryRecorder {
 public:
  // Keeps `ticks` ticks besides the newest.
  HistoryRecorder(size_t ticks, const CharacterTable& characters, const Threads& threads)
      : characters_(characters), threads_(threads), history_(ticks) {}

  const History& history() const { return history_; }
  // Returns the newest closed tick.
  const History::Tick& newest() const { return *newest_; }
  // Returns whether newest() is up to date: every character that has appeared is unchanged, and at the same index.
  bool is_current() const { return is_current_; }
  // Makes is_current() false. Call it when a character has changed, or is about to.
  void MarkOutdated() { is_current_ = false; }
  // Does the same for a character that is about to be restored by itself.
  void NoteCharacterRestore() {
    MarkOutdated();
    last_character_restore_ = history_.newest();
  }

  // Opens a tick for the characters that have appeared. Each of their chunks must then be written.
  void OpenTick(uint64_t tick);
  // Returns a writer for one chunk (kChunkSize characters) of the open tick.
  History::Writer WriterOf(size_t chunk) { return {history_, chunk}; }
  // Notes that the character at `index` has changed since its chunk of the open tick was written.
  void MarkChunkStale(size_t index);
  // Writes the stale chunks again, and makes the open tick the newest.
  void CloseTick();

  // Records the tick that the world has been restored to. Only a rollback keeps the earlier ticks.
  void RecordRestored(uint64_t tick, bool is_rollback);
  // Frees what the history has cached for `library`. No tick in the history may still refer to `library`.
  void ForgetLibrary(const Library* library) { history_.ForgetLibrary(library); }

 private:
  // Writes the current state of one chunk's characters into the open tick.
  void WriteChunk(size_t chunk);

  const CharacterTable& characters_;
  const Threads& threads_;
  History history_;
  const History::Tick* newest_ = &history_[0];
  bool is_current_ = true;
  uint64_t last_character_restore_ = 0;  // The last tick after which a character was restored by itself.
  std::vector<size_t> stale_chunks_;     // Sorted, and without repeats.
};

}  // namespace posecast::world_internal
