// A fixture for tests that stop, kill and restart a server which has a state folder.
#pragma once

#include <set>

#include "posecast/client/control.h"
#include "posecast/service/server.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"
#include "support/servers/network.h"

namespace posecast::test {

namespace fs = std::filesystem;

// Runs a server that has the stepped world "w" at 8 Hz, in which character 1 exists from tick 1.
class SavedState : public testing::Test {
 protected:
  SavedState() {
    EXPECT_THAT(control.CreateWorld("w", {.tick_rate = 8, .stepped = true}), IsOk());
    EXPECT_THAT(control.Step("w", {.spawns = {{"main"}}}), IsOk());
  }

  // Starts a server at the address `at`, with the state folder of that name in the scratch folder.
  std::unique_ptr<Server> Serve(const std::string& state, const std::string& at) const {
    return Server::Start(StreamTestCatalog(), {.listen = Address::Parse(at, 0).value(),
                                               .state_folder = folder.path() / state,
                                               .checkpoint_seconds = checkpoint_seconds})
        .value();
  }

  uint64_t Step(int ticks = 1) const {
    for (; ticks > 1; --ticks) EXPECT_THAT(control.Step("w"), IsOk());
    return control.Step("w").value();
  }

  // Stops the server, and leaves its state folder as a kill would, by copying the folder while the server still runs.
  // The copy is made again if a file is renamed meanwhile.
  void Kill() {
    const auto names = [this] {
      std::error_code ignored;
      return std::set<fs::path>(fs::recursive_directory_iterator(folder.path() / "state", ignored), {});
    };
    for (bool is_steady = false; !is_steady;) {
      const std::set<fs::path> before = names();
      std::error_code error;
      fs::remove_all(folder.path() / "killed");
      fs::copy(folder.path() / "state", folder.path() / "killed", fs::copy_options::recursive, error);
      is_steady = !error && names() == before;
    }
    server.reset();
    fs::remove_all(folder.path() / "state");
    fs::rename(folder.path() / "killed", folder.path() / "state");
  }

  void Restart() {
    server.reset();
    server = Serve("state", address);
  }

  fs::path FileOfWorld(const std::string& name) const { return folder.path() / "state/worlds/w" / name; }

  double checkpoint_seconds = 1000;  // A change takes effect at the next start.
  const TempFolder folder;
  const std::string address = FreeAddress();
  std::unique_ptr<Server> server = Serve("state", address);
  const ControlClient control{address, {.retry_seconds = 30}};
};

}  // namespace posecast::test
