#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace posecast::demo {

// Another program, which shares this one's terminal. It is told to end when this goes.
class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // The first argument is the program's path.
  absl::Status Start(std::vector<std::string> arguments);
  // Whether it succeeded, in the first call after it has ended.
  std::optional<bool> TakeOutcome();

 private:
  pid_t id_ = 0;
};

}  // namespace posecast::demo
