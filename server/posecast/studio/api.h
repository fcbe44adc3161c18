// The studio's API: the calls that the page makes through page/src/api.ts.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "posecast/studio/options.h"
#include "posecast/studio/project.h"

namespace posecast::studio {

struct TabSession;

// Answers the page's calls. Any number of threads may use it at once.
class Api {
 public:
  // The folder in `options` must be a canonical path.
  explicit Api(const Options& options) : options_(options), project_(options.folder) {}

  // Runs the API call `name`, such as "save". `request` and the result are both JSON text.
  absl::StatusOr<std::string> Handle(const std::string& name, const std::string& request);

 private:
  // Returns the session of the browser tab `id`, and creates it on first use. If there are then too many tabs, the one
  // that has been idle longest is dropped.
  std::shared_ptr<TabSession> SessionOf(const std::string& id);

  const Options options_;
  Project project_;
  std::mutex mutex_;  // Guards `sessions_`.
  // Each tab's id and state, with the tab that called last at the front.
  std::list<std::pair<std::string, std::shared_ptr<TabSession>>> sessions_;
};

}  // namespace posecast::studio
