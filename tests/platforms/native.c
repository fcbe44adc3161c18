// Replays a recording on Linux or Windows, with libraries that it loads by path.
//
//   native play RECORDING OUTPUT LIBRARY      writes the transcript to OUTPUT.0
//   native reload RECORDING OUTPUT LIBRARY COPY [GAME]
//
// `reload` uses two copies of the library side by side on several threads, unloads them, and does it all again. Each
// replay writes to the next of OUTPUT.0, OUTPUT.1 and so on. GAME is a library whose symbols are made global first.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "loading.h"
#include "replay.h"

static uint64_t recording[1 << 20];
static size_t recording_size;
static const char* output_stem;
static int output_count;

static void* libraries[2];
static replay_functions functions[2];
static int library_count;

static void read_recording(const char* path) {
  FILE* file = fopen(path, "rb");
  require(file != NULL, "cannot open", path);
  recording_size = fread(recording, 1, sizeof recording, file);
  require(feof(file), "cannot read all of", path);
  fclose(file);
}

static void load(const char* path, int is_global) {
  void* library = libraries[library_count] = open_library(path, is_global);
  replay_functions* table = &functions[library_count++];
  require(library != NULL, "cannot load", path);
#define FIND(name)                                                                         \
  table->name = (__typeof__(table->name))find_function(library, "posecast_player_" #name); \
  require(table->name != NULL, "the library lacks", #name);
  REPLAY_EACH_FUNCTION(FIND)
}

// Plays the recording with every loaded library. They take turns at each record.
static void* play(void* unused) {
  replay replays[2] = {0};
  for (int i = 0; i < library_count; ++i) {
    char path[1024];
    snprintf(path, sizeof path, "%s.%d", output_stem, output_count++);
    replays[i].functions = &functions[i];
    replays[i].output = fopen(path, "wb");
    require(replays[i].output != NULL, "cannot write", path);
  }
  for (size_t at = 0, size = 0; at < recording_size; at += size) {
    for (int i = 0; i < library_count; ++i) {
      size = replay_step(&replays[i], (const char*)recording + at);
      require(size != 0, "a call failed", functions[i].error());
    }
  }
  for (int i = 0; i < library_count; ++i) fclose(replays[i].output);
  return unused;
}

// Plays, meets the main thread, and ends only after meeting it again.
static void* play_and_linger(void* barrier) {
  play(NULL);
  pthread_barrier_wait(barrier);
  pthread_barrier_wait(barrier);
  return NULL;
}

// Plays on a thread that ends before the libraries are unloaded, on this one, and on one that ends afterwards.
static void use_and_unload(char** paths) {
  library_count = 0;
  for (int i = 0; i < 2; ++i) load(paths[i], i == 0);
  require(functions[0].open != functions[1].open, "these are one copy", paths[1]);

  pthread_t thread;
  require(pthread_create(&thread, NULL, play, NULL) == 0, "cannot start", "a thread");
  pthread_join(thread, NULL);
  play(NULL);
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, 2);
  require(pthread_create(&thread, NULL, play_and_linger, &barrier) == 0, "cannot start", "a thread");
  pthread_barrier_wait(&barrier);

  for (int i = 0; i < 2; ++i) close_library(libraries[i]);
  for (int i = 0; i < 2; ++i) require(!is_loaded(paths[i]), "this was not unloaded", paths[i]);
  pthread_barrier_wait(&barrier);
  pthread_join(thread, NULL);
  pthread_barrier_destroy(&barrier);
}

int main(int argc, char** argv) {
  const int is_reload = argc >= 6 && strcmp(argv[1], "reload") == 0;
  require(is_reload || (argc == 5 && strcmp(argv[1], "play") == 0), "usage", "see the top of native.c");
  read_recording(argv[2]);
  output_stem = argv[3];
  if (is_reload) {
    if (argc > 6) open_library(argv[6], 1);
    for (int round = 0; round < 2; ++round) use_and_unload(&argv[4]);
  } else {
    load(argv[4], 0);
    play(NULL);
  }
  printf("%d\n", output_count);
  return 0;
}
