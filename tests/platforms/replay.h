// Plays a recording through player.h, and prints all that the player shows. The same code runs on every platform.
//
// A recording is a list of records, each of which stands for a few calls of the player. A record is a replay_record,
// then its data, then zeros up to a multiple of 8 bytes. The transcript has one line for each fact, with tabs between
// its fields. transcripts.py reads it.
#ifndef POSECAST_TESTS_REPLAY_H
#define POSECAST_TESTS_REPLAY_H

#include "posecast/c/player.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C.
#ifdef __cplusplus
extern "C" {
#endif

// The functions that a replay calls. They go through a table, so that one process can use several copies of the player.
// clang-format off
#define REPLAY_EACH_FUNCTION(X) \
  X(error) X(open) X(close) X(poll) X(receive) X(take_message) X(advance) X(status) X(rig) X(pose) X(facts) X(mesh) \
  X(bind_skeleton) X(skeleton_pose) X(predict) X(predict_input) X(predict_status)
// clang-format on

typedef struct replay_functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name that is declared.
#define REPLAY_MEMBER(name) __typeof__(posecast_player_##name)* name;
  REPLAY_EACH_FUNCTION(REPLAY_MEMBER)
#undef REPLAY_MEMBER
} replay_functions;

// The initializer of that table, in a program that is linked with the player.
#define REPLAY_LINKED(name) posecast_player_##name,

// The kinds of record. Beside each is its data.
enum {
  REPLAY_OPEN = 1,  // A replay_open.
  REPLAY_RECEIVE,   // A message from the server.
  REPLAY_INPUT,     // A replay_input.
  REPLAY_ADVANCE,   // The seconds, as a double.
  REPLAY_SEND,      // Nothing. The player gives its next message, if it has one.
  REPLAY_CLOSE      // Nothing.
};

typedef struct replay_record {
  uint32_t kind;
  uint32_t size;  // The size of the data.
} replay_record;

typedef struct replay_open {
  int32_t encoding;
  posecast_axes axes;
  uint64_t predicted;  // The character to predict, or 0.
} replay_open;

// A posecast_command for the predicted character, without pointers.
typedef struct replay_input {
  int64_t kind;
  double number;
  char name[32];
  char text[128];
} replay_input;

// One replay. Set the first two fields, and zero the rest.
typedef struct replay {
  const replay_functions* functions;
  void* output;  // This is passed to the functions that print.
  posecast_player* player;
  uint64_t predicted;
  uint64_t binding;  // The id of the bound skeleton, or 0.
  int has_mesh;
  uint64_t input_tick;  // The tick that the last REPLAY_INPUT was for.
  posecast_bytes sent;  // The message that the last REPLAY_SEND gave.
} replay;

// Plays the record at `record`, which must be aligned to 8 bytes. Returns its size, with its data and padding. If a
// call fails, it prints why and returns 0.
size_t replay_step(replay* self, const void* record);

// Each platform provides these. replay_begin starts a line, and the others each add a field to it.
void replay_begin(void* output, const char* kind);
void replay_text(void* output, const char* text);
void replay_integer(void* output, uint64_t integer);
void replay_number(void* output, double number);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#endif
