#include "bindings/c_game_server.h"

#include <array>
#include <chrono>
#include <filesystem>
#include <thread>

#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "harness/folders.h"
#include "harness/temp_folder.h"
#include "support/process.h"

namespace posecast::test {
namespace {

// A folder with the demo's assets and the dummy's.
struct DummyAssets {
  DummyAssets() {
    std::filesystem::copy(BuildFolder() / "share/posecast/demo", folder.path());
    for (const char* name : {"dummy.rig.json", "dummy.graph.json"})
      std::filesystem::copy(SourceFolder() / "tests/bindings" / name, folder.path());
  }

  TempFolder folder;
};

std::string NameOfKind(const testing::TestParamInfo<KindOfWorld>& kind) {
  constexpr std::array kAxes = {"Posecast", "Godot", "Unity", "Unreal"};
  return std::string(kind.param.is_remote ? "Remote" : "Local") + kAxes.at(kind.param.axes);
}

}  // namespace

bool HoldsSoon(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

std::string CGameServer::Assets() {
  static const DummyAssets assets;
  return assets.folder.path();
}

std::string CGameServer::Address() {
  static Process server({"posecast", "serve", Assets(), "--port", "0"});
  static const std::string address = server.WaitForLine("listening on ");
  return address;
}

posecast_code CGameServer::Reopen(posecast_world_options options) {
  Close();
  options.size = sizeof options;
  options.stepped = 1;
  options.tick_rate = 10;
  if (!GetParam().is_remote) return posecast_world_open(Assets().c_str(), &options, GetParam().axes, &local_);
  static int worlds = 0;
  world_name_ = "world" + std::to_string(++worlds);
  const posecast_control_options control{.size = sizeof control, .axes = GetParam().axes};
  EXPECT_EQ(posecast_control_open(Address().c_str(), world_name_.c_str(), &control, &remote_), POSECAST_OK);
  return posecast_control_create_world(remote_, &options);
}

void CGameServer::Close() {
  if (remote_ != nullptr) posecast_control_delete_world(remote_);
  posecast_control_close(remote_);
  posecast_world_close(local_);
  remote_ = nullptr;
  local_ = nullptr;
}

double CGameServer::Length(double metres) { return GetParam().axes == POSECAST_AXES_UNREAL ? 100 * metres : metres; }

glm::dvec3 CGameServer::Direction(const glm::dvec3& direction) {
  if (GetParam().axes == POSECAST_AXES_UNREAL) return {direction.z, -direction.x, direction.y};
  return {GetParam().axes == POSECAST_AXES_UNITY ? -direction.x : direction.x, direction.y, direction.z};
}

posecast_placement CGameServer::At(const glm::dvec3& point) {
  posecast_placement placement{};
  Store(Point(point), placement.position);
  return placement;
}

void CGameServer::Store(const glm::dvec3& vector, double* to) {
  for (int axis = 0; axis < 3; ++axis) to[axis] = vector[axis];
}

testing::AssertionResult CGameServer::IsAt(const double* got, const glm::dvec3& point, double metres) {
  if (glm::distance(glm::make_vec3(got), Point(point)) <= Length(metres)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it is at " << got[0] << ", " << got[1] << ", " << got[2];
}

posecast_command CGameServer::Command(int32_t kind, uint64_t character, const char* name, double number) {
  return {.size = sizeof(posecast_command), .kind = kind, .character = character, .name = name, .number = number};
}

uint64_t CGameServer::Spawn(posecast_new_character character) {
  character.size = sizeof character;
  if (character.graph == nullptr) character.graph = "dummy";
  uint64_t id = 0;
  POSECAST_EXPECT_DONE(spawn, &character, &id);
  return id;
}

uint64_t CGameServer::SpawnMarcher(const posecast_new_character& character) {
  posecast_command play = Command(POSECAST_PLAY, Spawn(character));
  play.text = "march";
  Send(play);
  return play.character;
}

void CGameServer::Send(const posecast_command& command) { POSECAST_EXPECT_DONE(send, &command, 1, nullptr); }

void CGameServer::SendJson(uint64_t character, const std::string& json) {
  posecast_command command = Command(POSECAST_JSON, character);
  command.text = json.c_str();
  Send(command);
}

posecast_report CGameServer::Step(int ticks) {
  const posecast_report* report = nullptr;
  for (int tick = 0; tick < ticks; ++tick) POSECAST_EXPECT_DONE(step, &report);
  return report != nullptr ? *report : posecast_report{};
}

posecast_state CGameServer::Get(uint64_t character) {
  const posecast_state* state = nullptr;
  POSECAST_EXPECT_DONE(get, character, &state);
  return state != nullptr ? *state : posecast_state{};
}

INSTANTIATE_TEST_SUITE_P(, CGameServer,
                         testing::Values(KindOfWorld{false, POSECAST_AXES_UNREAL},
                                         KindOfWorld{true, POSECAST_AXES_UNREAL},
                                         KindOfWorld{false, POSECAST_AXES_UNITY},
                                         KindOfWorld{true, POSECAST_AXES_POSECAST}),
                         NameOfKind);

}  // namespace posecast::test
