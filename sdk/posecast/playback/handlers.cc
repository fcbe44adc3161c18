#include "posecast/playback/handlers.h"

namespace posecast {
namespace {

// Calls `call` with each handler that is registered under `name`.
template <typename Map, typename Call>
void ForEachNamed(const Map& handlers, const std::string& name, Call call) {
  for (auto [entry, end] = handlers.equal_range(name); entry != end; ++entry) call(entry->second);
}

}  // namespace

void Handlers::Dispatch(const Scene& scene) const {
  for (const Event& event : scene.retracted())
    ForEachNamed(retractions_, event.name, [&](const EventHandler& handler) { handler(event); });
  for (const Event& event : scene.events()) {
    if (event.phase == EventPhase::kPoint) {
      ForEachNamed(points_, event.name, [&](const EventHandler& handler) { handler(event); });
      continue;
    }
    ForEachNamed(windows_, event.name, [&](const WindowHandlers& handlers) {
      if (const EventHandler& handler = event.phase == EventPhase::kBegin ? handlers.begin : handlers.end)
        handler(event);
    });
  }
  if (windows_.empty()) return;
  for (const Window& window : scene.windows()) {
    ForEachNamed(windows_, window.begin.name, [&](const WindowHandlers& handlers) {
      if (handlers.frame) handlers.frame(window);
    });
  }
}

}  // namespace posecast
