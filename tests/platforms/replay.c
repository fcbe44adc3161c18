// This file calls nothing from the C library, since as WebAssembly it runs without one.
#include "replay.h"

// Leaves the function if a call of the player fails.
#define TRY(call)                         \
  do {                                    \
    const posecast_code code = (call);    \
    if (code != POSECAST_OK) return code; \
  } while (0)

enum { MOST_JOINTS = 128 };

static void print_floats(void* output, const float* numbers, size_t count) {
  for (size_t i = 0; i < count; ++i) replay_number(output, numbers[i]);
}

static void print_events(void* output, const char* kind, posecast_list events) {
  for (size_t i = 0; i < events.count; ++i) {
    const posecast_event* event = POSECAST_ITEM(posecast_event, events, i);
    replay_begin(output, kind);
    replay_integer(output, event->tick);
    replay_integer(output, event->character);
    replay_text(output, event->name);
    replay_integer(output, (uint64_t)event->phase);
    replay_text(output, event->payload);
    replay_text(output, event->source);
    replay_number(output, event->weight);
    replay_number(output, event->fraction);
  }
}

static posecast_code print_character(replay* self, const posecast_character* character) {
  const posecast_facts* facts = NULL;
  TRY(self->functions->facts(self->player, character->id, &facts));
  replay_begin(self->output, "character");
  replay_integer(self->output, character->id);
  replay_integer(self->output, character->rig);
  for (size_t i = 0; i < facts->states.count; ++i)
    replay_text(self->output, POSECAST_ITEM(posecast_active_state, facts->states, i)->state);

  replay_begin(self->output, "placement");
  for (int i = 0; i < 3; ++i) replay_number(self->output, character->placement.position[i]);
  for (int i = 0; i < 4; ++i) replay_number(self->output, character->placement.rotation[i]);

  const posecast_pose* pose = NULL;
  TRY(self->functions->pose(self->player, character->id, &pose));
  replay_begin(self->output, "pose");
  for (size_t column = 0; column < 4 * pose->joint_count; ++column)
    print_floats(self->output, pose->joint_matrices + 4 * column, 3);
  return POSECAST_OK;
}

// Prints the character's pose as an engine would get it, for a skeleton that is a copy of the rig's.
static posecast_code print_bound_pose(replay* self, uint64_t character) {
  const posecast_rig* rig = NULL;
  TRY(self->functions->rig(self->player, character, &rig));
  const size_t count = rig->joints.count;
  if (count > MOST_JOINTS) return POSECAST_OUT_OF_RANGE;
  if (self->binding == 0) {
    const posecast_engine_skeleton skeleton = {.size = sizeof skeleton, .joints = rig->joints};
    const posecast_skeleton_binding* binding = NULL;
    TRY(self->functions->bind_skeleton(self->player, character, &skeleton, &binding));
    self->binding = binding->id;
  }
  posecast_transform local[MOST_JOINTS];
  TRY(self->functions->skeleton_pose(self->player, self->binding, character, local, count));
  replay_begin(self->output, "bound");
  for (size_t joint = 0; joint < count; ++joint) {
    print_floats(self->output, local[joint].translation, 3);
    print_floats(self->output, local[joint].rotation, 4);
  }
  return POSECAST_OK;
}

// Asks for the character's mesh until it has arrived, and then prints its size, once.
static posecast_code print_mesh(replay* self, uint64_t character) {
  const posecast_mesh* mesh = NULL;
  if (!self->has_mesh) TRY(self->functions->mesh(self->player, character, &mesh));
  if (mesh == NULL) return POSECAST_OK;
  self->has_mesh = 1;
  replay_begin(self->output, "mesh");
  for (size_t i = 0; i < mesh->parts.count; ++i)
    replay_integer(self->output, POSECAST_ITEM(posecast_mesh_part, mesh->parts, i)->vertex_count);
  return POSECAST_OK;
}

static posecast_code print_prediction(replay* self) {
  const posecast_prediction_status* status = NULL;
  TRY(self->functions->predict_status(self->player, self->predicted, &status));
  if (!status->is_active) return POSECAST_OK;
  replay_begin(self->output, "predicted");
  replay_integer(self->output, status->tick);
  replay_integer(self->output, status->hash);
  replay_integer(self->output, status->corrections);
  return POSECAST_OK;
}

static posecast_code advance(replay* self, double seconds) {
  const posecast_scene* scene = NULL;
  int32_t action = POSECAST_NO_ACTION;
  TRY(self->functions->advance(self->player, seconds, &scene));
  TRY(self->functions->poll(self->player, &action));
  TRY(self->functions->status(self->player));
  replay_begin(self->output, "scene");
  replay_integer(self->output, (uint64_t)action);
  replay_integer(self->output, scene->moment.from_tick);
  replay_integer(self->output, scene->moment.to_tick);
  replay_number(self->output, scene->moment.fraction);
  print_events(self->output, "event", scene->events);
  print_events(self->output, "retracted", scene->retracted);

  for (size_t i = 0; i < scene->characters.count; ++i) {
    const posecast_character* character = POSECAST_ITEM(posecast_character, scene->characters, i);
    TRY(print_character(self, character));
    if (i == 0) TRY(print_bound_pose(self, character->id));
    if (i == 0) TRY(print_mesh(self, character->id));
    if (character->id == self->predicted) TRY(print_prediction(self));
  }
  return POSECAST_OK;
}

static posecast_code open_player(replay* self, const replay_open* open) {
  const posecast_player_options options = {.size = sizeof options, .axes = open->axes, .encoding = open->encoding};
  TRY(self->functions->open("arena", &options, &self->player));
  self->predicted = open->predicted;
  return open->predicted != 0 ? self->functions->predict(self->player, NULL) : POSECAST_OK;
}

static posecast_code run_input(replay* self, const replay_input* input) {
  const posecast_command command = {.size = sizeof command,
                                    .kind = (int32_t)input->kind,
                                    .character = self->predicted,
                                    .name = input->name,
                                    .text = input->text,
                                    .number = input->number};
  TRY(self->functions->predict_input(self->player, &command, 1, &self->input_tick));
  replay_begin(self->output, "input");
  replay_integer(self->output, self->input_tick);
  return POSECAST_OK;
}

static posecast_code take_message(replay* self) {
  TRY(self->functions->take_message(self->player, &self->sent));
  if (self->sent.size == 0) return POSECAST_OK;
  replay_begin(self->output, "sent");
  for (size_t i = 0; i < self->sent.size; ++i) replay_integer(self->output, ((const uint8_t*)self->sent.data)[i]);
  return POSECAST_OK;
}

// Makes a call fail on purpose, since its message is kept for each thread, and then closes the player.
static posecast_code close_player(replay* self) {
  const posecast_pose* pose = NULL;
  replay_begin(self->output, "closed");
  replay_integer(self->output, (uint64_t)self->functions->pose(self->player, UINT64_MAX, &pose));
  replay_text(self->output, self->functions->error());
  self->functions->close(self->player);
  return POSECAST_OK;
}

static posecast_code run(replay* self, replay_record record, const void* data) {
  switch (record.kind) {
    case REPLAY_OPEN:
      return open_player(self, data);
    case REPLAY_RECEIVE:
      return self->functions->receive(self->player, data, record.size);
    case REPLAY_INPUT:
      return run_input(self, data);
    case REPLAY_ADVANCE:
      return advance(self, *(const double*)data);
    case REPLAY_SEND:
      return take_message(self);
    case REPLAY_CLOSE:
      return close_player(self);
    default:
      return POSECAST_DATA_LOSS;
  }
}

size_t replay_step(replay* self, const void* record) {
  const replay_record* header = record;
  const posecast_code code = run(self, *header, header + 1);
  if (code == POSECAST_OK) return sizeof *header + ((size_t)header->size + 7) / 8 * 8;
  replay_begin(self->output, "failed");
  replay_integer(self->output, (uint64_t)code);
  replay_text(self->output, self->functions->error());
  return 0;
}
