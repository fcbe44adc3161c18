// The calls of player.h that an Unreal component needs. It uses nothing of Unreal: the game implements PosecastEngine.
// docs/unity-unreal.md explains it. It has been run only against the tests' stand-in for the engine.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "posecast/c/player.h"

// What PosecastActors needs from the engine. Lengths are in centimetres, and Z is up.
class PosecastEngine {
 public:
  virtual ~PosecastEngine() = default;

  // These four use a WebSocket. IsOpen is true once Connect has succeeded, until the socket closes.
  virtual void Connect() = 0;
  virtual void Close() = 0;
  virtual bool IsOpen() const = 0;
  virtual void Send(const void* data, size_t size) = 0;

  // Spawns an actor for the rig of this name, and returns its bones at rest, or none if it has no such actor. Their
  // names must stay good until the next call.
  virtual std::vector<posecast_joint> SpawnActor(uint64_t character, const char* rig) = 0;
  virtual void DestroyActor(uint64_t character) = 0;
  virtual void PoseActor(uint64_t character, const posecast_placement& placement,
                         std::span<const posecast_transform> bones) = 0;
  virtual void OnEvent(const posecast_event& event) = 0;
  virtual void Log(const char* message) = 0;
};

// Shows a world with an engine's actors.
class PosecastActors {
 public:
  PosecastActors(PosecastEngine& engine, const char* world, const char* player_name) : engine_(engine) {
    const posecast_player_options options = {.size = sizeof options, .axes = POSECAST_AXES_UNREAL, .name = player_name};
    Check(posecast_player_open(world, &options, &player_));
  }
  PosecastActors(const PosecastActors&) = delete;
  PosecastActors& operator=(const PosecastActors&) = delete;
  ~PosecastActors() { posecast_player_close(player_); }

  // The engine calls these two with each whole message from its WebSocket, and when that closes or fails to connect.
  void Receive(const void* data, size_t size) { posecast_player_receive(player_, data, size); }
  void Disconnected(const char* reason) { posecast_player_disconnected(player_, reason); }

  // Shows one frame. Returns false, having logged why, once the stream has ended for good.
  bool Tick(double seconds) {
    int32_t action = POSECAST_NO_ACTION;
    posecast_player_poll(player_, &action);
    if (action == POSECAST_CONNECT) engine_.Connect();
    if (action == POSECAST_CLOSE) engine_.Close();

    const posecast_scene* scene = nullptr;
    if (!Check(posecast_player_status(player_)) || !Check(posecast_player_advance(player_, seconds, &scene)))
      return false;
    moment_ = scene->moment;
    for (size_t i = 0; i < scene->left.count; ++i) Remove(*POSECAST_ITEM(uint64_t, scene->left, i));
    for (size_t i = 0; i < scene->characters.count; ++i) Show(*POSECAST_ITEM(posecast_character, scene->characters, i));
    for (size_t i = 0; i < scene->events.count; ++i) engine_.OnEvent(*POSECAST_ITEM(posecast_event, scene->events, i));

    posecast_bytes message;
    while (engine_.IsOpen() && Check(posecast_player_take_message(player_, &message)) && message.size > 0)
      engine_.Send(message.data, message.size);
    return true;
  }

  // Returns the moment that is shown, to send with a shot.
  posecast_moment moment() const { return moment_; }

  // Starts to predict the characters that this player owns.
  void Predict() { Check(posecast_player_predict(player_, nullptr)); }
  // Runs the player's input at once. Returns the tick to send to the game server with it, or 0 if it was refused.
  uint64_t PredictInput(std::span<const posecast_command> commands) {
    uint64_t tick = 0;
    return Check(posecast_player_predict_input(player_, commands.data(), commands.size(), &tick)) ? tick : 0;
  }

 private:
  // What is kept for one character's actor. While `pose` is empty, the actor is not posed.
  struct Actor {
    uint64_t rig = 0;
    uint64_t binding = 0;
    std::vector<posecast_transform> pose;
  };

  bool Check(posecast_code code) {
    if (code != POSECAST_OK) engine_.Log(posecast_player_error());
    return code == POSECAST_OK;
  }

  void Show(const posecast_character& character) {
    if (!actors_.contains(character.id) || actors_[character.id].rig != character.rig) Spawn(character);
    auto& [rig, binding, pose] = actors_[character.id];
    if (pose.empty()) return;
    if (Check(posecast_player_skeleton_pose(player_, binding, character.id, pose.data(), pose.size())))
      engine_.PoseActor(character.id, character.placement, pose);
  }

  void Spawn(const posecast_character& character) {
    Remove(character.id);
    actors_[character.id] = {.rig = character.rig};
    const posecast_rig* rig = nullptr;
    if (!Check(posecast_player_rig(player_, character.id, &rig))) return;
    const std::vector<posecast_joint> bones = engine_.SpawnActor(character.id, rig->name);
    if (bones.empty()) return;

    if (!bindings_.contains(rig->name)) {
      const posecast_engine_skeleton skeleton = {sizeof skeleton, {bones.data(), bones.size(), sizeof bones[0]}};
      const posecast_skeleton_binding* binding = nullptr;
      if (!Check(posecast_player_bind_skeleton(player_, character.id, &skeleton, &binding))) return;
      if (binding->mismatches[0] != '\0') engine_.Log(binding->mismatches);
      bindings_[rig->name] = binding->id;
    }
    actors_[character.id] = {character.rig, bindings_[rig->name], std::vector<posecast_transform>(bones.size())};
  }

  void Remove(uint64_t character) {
    if (actors_.erase(character) > 0) engine_.DestroyActor(character);
  }

  PosecastEngine& engine_;
  posecast_player* player_ = nullptr;
  posecast_moment moment_ = {};
  std::map<uint64_t, Actor> actors_;
  std::map<std::string, uint64_t> bindings_;  // The binding of each rig's skeleton, by the rig's name.
};
