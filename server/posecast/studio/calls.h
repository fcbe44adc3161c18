#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "posecast/studio/options.h"
#include "posecast/studio/project.h"

namespace posecast::studio {

struct Page;

// Answers the calls of page/src/api.ts, on any thread.
class Calls {
 public:
  // Its folder is canonical.
  explicit Calls(const Options& options) : options_(options), project_(options.folder) {}

  // From JSON to JSON.
  absl::StatusOr<std::string> Answer(const std::string& name, const std::string& request);

 private:
  std::shared_ptr<Page> PageOf(const std::string& id);

  const Options options_;
  Project project_;
  std::mutex mutex_;
  std::list<std::pair<std::string, std::shared_ptr<Page>>> pages_;  // The one that called last is first.
};

}  // namespace posecast::studio
