#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "posecast/playback/payload.h"
#include "posecast/playback/scene.h"

namespace posecast {

// Callbacks for a scene's events. They run inside Advance, on its caller's thread, once the scene has been moved on.
// They must not advance it, or add handlers.
class Handlers {
 public:
  using EventHandler = std::function<void(const Event& event)>;

  struct WindowHandlers {
    EventHandler begin;
    std::function<void(const Window& window)> frame;  // On every advance while it is open.
    EventHandler end;
  };

  // For the point events of that name, of any kind.
  void OnEvent(const std::string& name, EventHandler handler) { points_.emplace(name, std::move(handler)); }

  // A Cue has a static `kName`, and is made from a Payload. A window counts when it begins.
  template <typename Cue>
  void OnCue(std::function<void(const Cue& cue, const Event& event)> handler) {
    const EventHandler typed = [own = std::move(handler)](const Event& event) {
      if (event.kind == EventKind::kCue) own(Cue(Payload(event.payload)), event);
    };
    OnEvent(std::string(Cue::kName), typed);
    OnWindow(std::string(Cue::kName), {.begin = typed});
  }

  // Any of the three may be left out.
  void OnWindow(const std::string& name, WindowHandlers handlers) { windows_.emplace(name, std::move(handlers)); }

 private:
  friend class Playback;

  void Dispatch(const Scene& scene) const;

  std::multimap<std::string, EventHandler> points_;
  std::multimap<std::string, WindowHandlers> windows_;
};

}  // namespace posecast
