#include "posecast/world/history/history_recorder.h"

#include <algorithm>

#include "posecast/base/assert.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/chunks.h"

namespace posecast::world_internal {

void HistoryRecorder::OpenTick(uint64_t tick) {
  history_.Open(tick, characters_.appeared_count());
  stale_chunks_.clear();
}

void HistoryRecorder::MarkChunkStale(size_t index) {
  POSECAST_ASSERT(!is_current_ && index < characters_.appeared_count());
  const size_t chunk = index / kChunkSize;
  const auto next = std::ranges::lower_bound(stale_chunks_, chunk);
  if (next == stale_chunks_.end() || *next != chunk) stale_chunks_.insert(next, chunk);
}

void HistoryRecorder::CloseTick() {
  if (!stale_chunks_.empty()) threads_(stale_chunks_.size(), [this](size_t i) { WriteChunk(stale_chunks_[i]); });
  history_.Close();
  newest_ = &history_[history_.newest()];
  is_current_ = true;
}

void HistoryRecorder::RecordRestored(uint64_t tick, bool is_rollback) {
  OpenTick(tick);
  threads_(ChunksFor(characters_.appeared_count()), [this](size_t chunk) { WriteChunk(chunk); });
  CloseTick();
  if (!is_rollback) history_.ForgetAllButNewest();
  for (size_t index = 0; index < newest_->size(); ++index) {
    Activity& activity = *newest_->identity(index).activity;
    const graph::Instance& instance = characters_[index].instance;
    tick == history_.oldest() ? activity.Restart(instance, tick) : activity.ReturnTo(tick);
    // The save may have been made just after one character was restored, which its activity does not show yet.
    if (tick > last_character_restore_) continue;
    activity.UpdateWindows(instance, tick, {});
    activity.UpdateStates(instance, tick);
  }
}

void HistoryRecorder::WriteChunk(size_t chunk) {
  History::Writer writer = WriterOf(chunk);
  const size_t end = std::min(characters_.appeared_count(), (chunk + 1) * kChunkSize);
  for (size_t index = chunk * kChunkSize; index < end; ++index)
    writer.Add(characters_.id_at(index), characters_[index]);
}

}  // namespace posecast::world_internal
