// The entry point of the replay as a WebAssembly side module, which web.js links to the packaged player.
#include "replay.h"

// Returns whether every call succeeded.
__attribute__((export_name("play"))) int play(const char* recording, size_t recording_size) {
  const replay_functions functions = {REPLAY_EACH_FUNCTION(REPLAY_LINKED)};
  replay self = {.functions = &functions};
  for (size_t at = 0, size = 0; at < recording_size; at += size) {
    size = replay_step(&self, recording + at);
    if (size == 0) return 0;
  }
  return 1;
}
