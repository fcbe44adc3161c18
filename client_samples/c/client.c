// A client in C: it follows a world for two seconds, and prints events and where each character's head is.
//
//   c_client [ADDRESS [WORLD]]

#include "posecast/c/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Ends the program with the library's message if a call has failed.
static void require_ok(posecast_code code) {
  if (code == POSECAST_OK) return;
  fprintf(stderr, "%s\n", posecast_client_error());
  _Exit(1);
}

// Prints the height of the character's head. A renderer would upload the pose's matrices instead.
static void draw(posecast_stream* stream, const posecast_character* character) {
  const posecast_rig* rig = NULL;
  const posecast_pose* pose = NULL;
  require_ok(posecast_stream_rig(stream, character->id, &rig));
  require_ok(posecast_stream_pose(stream, character->id, &pose));
  for (size_t joint = 0; joint < rig->joints.count; ++joint) {
    if (strcmp(POSECAST_ITEM(posecast_joint, rig->joints, joint)->name, "head") == 0)
      printf("in state %s, its head is %.0f cm up\n", character->state, pose->joint_matrices[16 * joint + 14]);
  }
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (argv[i][0] != '-') continue;
    const int wants_help = strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0;
    fprintf(wants_help ? stdout : stderr, "usage: c_client [ADDRESS [WORLD]]\n");
    return wants_help ? 0 : 2;
  }

  const posecast_stream_options options = {.size = sizeof options, .axes = POSECAST_AXES_UNREAL};
  posecast_stream* stream = NULL;
  require_ok(
      posecast_stream_open(argc > 1 ? argv[1] : "127.0.0.1:7420", argc > 2 ? argv[2] : "arena", &options, &stream));

  // A renderer would call posecast_stream_advance with its frame time instead.
  const posecast_scene* scene = NULL;
  for (int frame = 0; frame < 60; ++frame) {
    require_ok(posecast_stream_wait(stream, scene != NULL ? scene->moment.to_tick + 1 : 0, 10, &scene));
    for (size_t i = 0; i < scene->events.count; ++i) {
      const posecast_event* event = POSECAST_ITEM(posecast_event, scene->events, i);
      printf("%s %s\n", event->name, event->payload);
    }
  }
  for (size_t i = 0; i < scene->characters.count; ++i)
    draw(stream, POSECAST_ITEM(posecast_character, scene->characters, i));
  posecast_stream_close(stream);
  return 0;
}
