// A game server for Linux or Windows, with libraries that it loads by path. It prints one line for each fact, with tabs
// between its fields.
//
//   authority open LIST WORLD                  describes the assets that each line of LIST names
//   authority play LIST WORLD PLAYER           plays a match with each, on a new thread, unloads, and does it again
//   authority remote LIST WORLD PLAYER CLIENT ADDRESS TOKEN CA_FILE
//
// `remote` plays a match on a server, and then one in this process. WORLD, PLAYER and CLIENT are libraries. Each line
// of the file LIST is a path, a tab, and the name of a graph or a rig. It is a file since Windows' argv is not UTF-8.
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "loading.h"
#include "posecast/c/player.h"
#include "posecast/c/world.h"
#ifndef _WIN32
#include "posecast/c/client.h"
#endif

// client.h has each of the first list too, with another handle. So one table serves both kinds of world.
// clang-format off
#define EACH_SHARED_FUNCTION(X) \
  X(close) X(graphs) X(spawn) X(send) X(step) X(hash) X(find_hits) X(locate) X(open_relay) \
  X(relay_receive) X(relay_take_message)
#define EACH_LOCAL_FUNCTION(X) X(error) X(open) X(rig) X(mesh) X(save_snapshot)
#define EACH_PLAYER_FUNCTION(X) X(error) X(open) X(close) X(poll) X(receive) X(take_message) X(skip_to_tick) X(socket)
// clang-format on

#define WORLD_MEMBER(name) __typeof__(posecast_world_##name)* name;
#define PLAYER_MEMBER(name) __typeof__(posecast_player_##name)* name;
static struct {
  EACH_SHARED_FUNCTION(WORLD_MEMBER)
  EACH_LOCAL_FUNCTION(WORLD_MEMBER)
} worlds;
static struct {
  EACH_PLAYER_FUNCTION(PLAYER_MEMBER)
} players;

static any_function find(void* library, const char* prefix, const char* name) {
  char whole[100];
  snprintf(whole, sizeof whole, "posecast_%s_%s", prefix, name);
  const any_function function = find_function(library, whole);
  require(function != NULL, "the library lacks", whole);
  return function;
}
#define FIND_WORLD(name) worlds.name = (__typeof__(worlds.name))find(library, prefix, #name);
#define FIND_PLAYER(name) players.name = (__typeof__(players.name))find(library, "player", #name);

// Symbols are made global, which is when the libraries could most easily bind to each other's.
static void* load(const char* path) {
  void* library = open_library(path, 1);
  require(library != NULL, "cannot load", path);
  return library;
}

static void use_world_library(void* library) {
  const char* prefix = "world";
  EACH_SHARED_FUNCTION(FIND_WORLD)
  EACH_LOCAL_FUNCTION(FIND_WORLD)
}

static void use_player_library(void* library) { EACH_PLAYER_FUNCTION(FIND_PLAYER) }

static void check(posecast_code code, const char* (*error)(void)) {
  if (code == POSECAST_OK) return;
  fprintf(stderr, "code %d: %s\n", (int)code, error());
  exit(1);
}
#define WORLD(name, ...) check(worlds.name(__VA_ARGS__), worlds.error)
#define PLAYER(name, ...) check(players.name(__VA_ARGS__), players.error)

enum { RUNNER = 1, VICTIM, TARGET };
enum { FALL_TICK = 101, LAST_TICK = 300, TICKS_BETWEEN_LOOKS = 50 };

typedef struct match {
  posecast_world* world;
  posecast_player* player;
  uint64_t relay;
} match;

static void send_command(const match* self, uint64_t character, int kind, const char* text, double number) {
  const posecast_command command = {
      .size = sizeof command, .kind = kind, .character = character, .name = text, .text = text, .number = number};
  WORLD(send, self->world, &command, 1, NULL);
}

// Carries the waiting messages in both directions.
static void carry_messages(const match* self) {
  int32_t action;
  posecast_bytes message;
  PLAYER(poll, self->player, &action);
  while (PLAYER(take_message, self->player, &message), message.size > 0)
    WORLD(relay_receive, self->world, self->relay, message.data, message.size);
  while (WORLD(relay_take_message, self->world, self->relay, &message), message.size > 0)
    PLAYER(receive, self->player, message.data, message.size);
}

static void print_position(const char* kind, uint64_t tick, uint64_t character, const double* position) {
  printf("%s\t%" PRIu64 "\t%" PRIu64 "\t%.6f\t%.6f\t%.6f\n", kind, tick, character, position[0], position[1],
         position[2]);
}

// Prints where the world and the player have each character's hat, and what a shot at the target's head hits.
static void look(const match* self, uint64_t tick) {
  const posecast_scene* scene = NULL;
  for (const time_t start = time(NULL); scene == NULL;) {
    require(time(NULL) - start < 60, "no frame came", "from the relay");
    carry_messages(self);
    PLAYER(skip_to_tick, self->player, tick, &scene);
  }
  const char* const hat = "hat";
  posecast_hit_query shot = {.size = sizeof shot, .direction = {0, 0, -1}};
  for (uint64_t character = RUNNER; character <= TARGET; ++character) {
    const posecast_locate_query query = {
        .size = sizeof query, .character = character, .sockets = &hat, .socket_count = 1};
    posecast_list locations;
    WORLD(locate, self->world, &query, 1, &locations);
    const posecast_location* location = POSECAST_ITEM(posecast_location, locations, 0);
    require(location->code == POSECAST_OK, "cannot locate", location->message);
    const double* position = POSECAST_ITEM(posecast_placement, location->sockets, 0)->position;
    print_position("located", tick, character, position);
    memcpy(shot.origin, position, sizeof shot.origin);

    posecast_placement shown;
    PLAYER(socket, self->player, character, hat, &shown);
    print_position("shown", tick, character, shown.position);
  }
  shot.origin[1] -= 0.1;
  shot.origin[2] += 5;
  posecast_list hits;
  WORLD(find_hits, self->world, &shot, &hits);
  for (size_t i = 0; i < hits.count; ++i) {
    const posecast_hit* hit = POSECAST_ITEM(posecast_hit, hits, i);
    printf("hit\t%" PRIu64 "\t%s\t%.6f\n", hit->character, hit->hitbox, hit->distance);
  }
}

// One mannequin runs and rolls, one falls, and one is shot at. This closes the world.
static void play_match(posecast_world* world, const char* graph) {
  match self = {.world = world};
  for (int i = RUNNER; i <= TARGET; ++i) {
    const posecast_new_character character = {.size = sizeof character, .graph = graph, .placement.position = {10 * i}};
    uint64_t id;
    WORLD(spawn, world, &character, &id);
  }
  WORLD(open_relay, world, "ann", &self.relay);
  PLAYER(open, "match", NULL, &self.player);
  for (uint64_t next = 1; next <= LAST_TICK; ++next) {
    send_command(&self, RUNNER, POSECAST_SET_FLOAT, "forward", (double)(next % 90) / 20);
    if (next % 70 == 0) send_command(&self, RUNNER, POSECAST_SET_TRIGGER, "roll", 0);
    // The place of a character that follows its ragdoll would be hashed, and ragdolls are not bit-exact.
    if (next == FALL_TICK)
      send_command(&self, VICTIM, POSECAST_JSON,
                   "{\"start_ragdoll\": {\"impulse\": [0, 0, -40], \"moves_character\": false}}", 0);
    carry_messages(&self);
    const posecast_report* report;
    WORLD(step, world, &report);
    for (size_t i = 0; i < report->events.count; ++i)
      printf("event\t%" PRIu64 "\t%s\n", report->tick, POSECAST_ITEM(posecast_event, report->events, i)->name);
    uint64_t tick, hash;
    WORLD(hash, world, 0, &tick, &hash);
    printf("hash\t%" PRIu64 "\t%" PRIx64 "\n", tick, hash);
    if (tick % TICKS_BETWEEN_LOOKS == 0) look(&self, tick);
  }
  players.close(self.player);
  worlds.close(world);
}

static void play_assets(const char* assets, const char* graph) {
  posecast_world* world;
  WORLD(open, assets, NULL, POSECAST_AXES_POSECAST, &world);
  play_match(world, graph);
}

// Prints the graphs, the rig and its mesh, and a checksum of a character's snapshot, which has a hash of every key.
static void describe_assets(const char* assets, const char* rig_name) {
  posecast_world* world;
  const posecast_code code = worlds.open(assets, NULL, POSECAST_AXES_POSECAST, &world);
  if (code != POSECAST_OK) return (void)printf("refused\t%d\t%s\n", (int)code, worlds.error());
  posecast_list list;
  WORLD(graphs, world, &list);
  for (size_t i = 0; i < list.count; ++i) printf("graph\t%s\n", POSECAST_ITEM(posecast_graph, list, i)->name);

  const posecast_new_character character = {.size = sizeof character, .rig = rig_name};
  uint64_t id;
  const posecast_report* report;
  const posecast_rig* rig;
  const posecast_mesh* mesh;
  WORLD(spawn, world, &character, &id);
  WORLD(step, world, &report);
  WORLD(rig, world, id, &rig);
  printf("rig\t%" PRIx64 "\t%d\n", rig->id, (int)rig->joints.count);
  WORLD(mesh, world, id, &mesh);
  for (size_t i = 0; i < mesh->parts.count; ++i)
    printf("part\t%d\n", (int)POSECAST_ITEM(posecast_mesh_part, mesh->parts, i)->index_count / 3);

  posecast_bytes snapshot;
  uint64_t sum = 0;
  WORLD(save_snapshot, world, id, &snapshot);
  for (size_t i = 0; i < snapshot.size; ++i) sum = sum * 1000003 + ((const unsigned char*)snapshot.data)[i];
  printf("snapshot\t%" PRIx64 "\n", sum);
  worlds.close(world);
}

static const char* list_path;

static void for_each_line(void (*use)(const char* assets, const char* name)) {
  FILE* list = fopen(list_path, "rb");
  require(list != NULL, "cannot open", list_path);
  for (char assets[1024], name[256]; fscanf(list, "%1023[^\t]\t%255[^\n]\n", assets, name) == 2;) {
    use(assets, name);
    puts("end");
  }
  fclose(list);
}

static void* play_list(void* unused) {
  for_each_line(play_assets);
  return unused;
}

static void play_and_unload(const char* world_path, const char* player_path) {
  void* const libraries[] = {load(world_path), load(player_path)};
  use_world_library(libraries[0]);
  use_player_library(libraries[1]);
  pthread_t thread;
  require(pthread_create(&thread, NULL, play_list, NULL) == 0, "cannot start", "a thread");
  pthread_join(thread, NULL);
  // This thread outlives the library, with scratch memory of its own.
  play_list(NULL);
  for (int i = 0; i < 2; ++i) close_library(libraries[i]);
  printf("still loaded\t%d\n", is_loaded(world_path));
}

#ifndef _WIN32
static void play_remotely(void* library, const char* address, const char* token, const char* ca_file) {
  const char* prefix = "control";
  EACH_SHARED_FUNCTION(FIND_WORLD)
  worlds.error = (__typeof__(worlds.error))find(library, "client", "error");
#define CONTROL(name, ...) \
  check(((__typeof__(posecast_control_##name)*)find(library, prefix, #name))(__VA_ARGS__), worlds.error)

  const posecast_credentials credentials = {.size = sizeof credentials, .token = token, .ca_file = ca_file};
  const posecast_control_options options = {.size = sizeof options, .retry_seconds = 3, .credentials = &credentials};
  const posecast_world_options stepped = {.size = sizeof stepped, .stepped = 1};
  posecast_control* control;
  CONTROL(open, address, "match", &options, &control);
  CONTROL(create_world, control, &stepped);
  play_match((posecast_world*)control, "mannequin");
  puts("end");
}
#endif

int main(int argc, char** argv) {
  require(argc >= 4, "usage", "see the top of authority.c");
  list_path = argv[2];
  if (argc == 4 && strcmp(argv[1], "open") == 0) {
    use_world_library(load(argv[3]));
    for_each_line(describe_assets);
  } else if (argc == 5 && strcmp(argv[1], "play") == 0) {
    for (int round = 0; round < 2; ++round) play_and_unload(argv[3], argv[4]);
#ifndef _WIN32
  } else if (argc == 9 && strcmp(argv[1], "remote") == 0) {
    void* const world = load(argv[3]);
    use_player_library(load(argv[4]));
    void* const client = load(argv[5]);
    play_remotely(client, argv[6], argv[7], argv[8]);
    // gRPC's threads may still be running.
    close_library(client);
    use_world_library(world);
    play_list(NULL);
#endif
  } else {
    require(0, "usage", "see the top of authority.c");
  }
  return 0;
}
