// The fixture of the tests of a game server's C calls. Each test runs on a world in this process and on a real
// server's, and in several engines' axes. Tests give their figures in Posecast's axes, and the fixture converts those
// by itself.
#pragma once

#include <functional>
#include <string>

#include <glm/vec3.hpp>
#include <gmock/gmock.h>

#include "bindings/c_lists.h"
#include "posecast/c/client.h"
#include "posecast/c/world.h"

// Calls the C function `name` for the fixture's kind of world, such as posecast_world_step or posecast_control_step.
#define POSECAST_ON_WORLD(name, ...) \
  (local_ != nullptr ? posecast_world_##name(local_, __VA_ARGS__) : posecast_control_##name(remote_, __VA_ARGS__))
// Expects that call to succeed.
#define POSECAST_EXPECT_DONE(...) EXPECT_EQ(POSECAST_ON_WORLD(__VA_ARGS__), POSECAST_OK) << Error()

namespace posecast::test {

// Calls `condition` until it holds, for at most 30 s. Returns whether it did.
bool HoldsSoon(const std::function<bool()>& condition);

struct KindOfWorld {
  bool is_remote;
  posecast_axes axes;
};

// Has a stepped world that ticks 10 times a second. Its graphs are the demo's, and "dummy".
class CGameServer : public testing::TestWithParam<KindOfWorld> {
 protected:
  // Returns the folder of the assets, and the address of a server that has them.
  static std::string Assets();
  static std::string Address();

  void SetUp() override { ASSERT_EQ(Reopen({}), POSECAST_OK) << Error(); }
  void TearDown() override { Close(); }
  // Replaces the world with a new one. It sets the options' `size`, `stepped` and `tick_rate` itself.
  posecast_code Reopen(posecast_world_options options);
  static std::string Error() { return GetParam().is_remote ? posecast_client_error() : posecast_world_error(); }

  // These convert from Posecast's axes and unit to the handle's, by the table in docs/languages.md.
  static double Length(double metres);
  static glm::dvec3 Direction(const glm::dvec3& direction);
  static glm::dvec3 Point(const glm::dvec3& point) { return Direction(point) * Length(1); }
  static posecast_placement At(const glm::dvec3& point);
  static void Store(const glm::dvec3& vector, double* to);
  // Checks that the three numbers at `got`, which are in the handle's axes, are within `metres` of `point`.
  static testing::AssertionResult IsAt(const double* got, const glm::dvec3& point, double metres = 1e-4);

  static posecast_command Command(int32_t kind, uint64_t character, const char* name = nullptr, double number = 0);
  // Spawns a character, whose graph is "dummy" unless it names another. It sets the `size` itself.
  uint64_t Spawn(posecast_new_character character = {});
  // Spawns a dummy that is at the start of its march when it appears.
  uint64_t SpawnMarcher(const posecast_new_character& character = {});
  void Send(const posecast_command& command);
  void SendJson(uint64_t character, const std::string& json);
  // Runs some ticks, and returns the last one's report.
  posecast_report Step(int ticks = 1);
  posecast_state Get(uint64_t character);

  // Exactly one of these is set. `world_name_` is the remote world's.
  posecast_world* local_ = nullptr;
  posecast_control* remote_ = nullptr;
  std::string world_name_;

 private:
  void Close();
};

}  // namespace posecast::test
