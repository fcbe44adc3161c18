// Event callbacks, which a client can register instead of polling Scene::events().
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "posecast/playback/payload.h"
#include "posecast/playback/scene.h"

namespace posecast {

// Holds the callbacks for a scene's events. They run inside Advance, on its caller's thread, after the scene has been
// updated. A callback must not advance the scene, or add handlers.
class Handlers {
 public:
  using EventHandler = std::function<void(const Event& event)>;

  // The callbacks for a window, which is an event that lasts from a begin to an end.
  struct WindowHandlers {
    EventHandler begin;
    std::function<void(const Window& window)> frame;  // Called on every advance while the window is open.
    EventHandler end;
  };

  // Adds a handler for the point (instantaneous) events called `name`, of any EventKind.
  void OnEvent(const std::string& name, EventHandler handler) { points_.emplace(name, std::move(handler)); }

  // Adds a handler for a cue, with its payload read into the type `Cue`. That type must have a static `kName`, and a
  // constructor that takes a Payload. For a window, the handler is called when the window begins.
  template <typename Cue>
  void OnCue(std::function<void(const Cue& cue, const Event& event)> handler) {
    const EventHandler typed = [own = std::move(handler)](const Event& event) {
      if (event.kind == EventKind::kCue) own(Cue(Payload(event.payload)), event);
    };
    OnEvent(std::string(Cue::kName), typed);
    OnWindow(std::string(Cue::kName), {.begin = typed});
  }

  // Adds handlers for the windows called `name`. Any of the three may be left out.
  void OnWindow(const std::string& name, WindowHandlers handlers) { windows_.emplace(name, std::move(handlers)); }

  // Adds a handler for the predicted events called `name` that turn out not to happen.
  void OnRetracted(const std::string& name, EventHandler handler) { retractions_.emplace(name, std::move(handler)); }

 private:
  friend class Playback;

  // Calls the handlers for the scene's new events and open windows.
  void Dispatch(const Scene& scene) const;

  std::multimap<std::string, EventHandler> points_;  // The handlers of point events, by event name.
  std::multimap<std::string, WindowHandlers> windows_;
  std::multimap<std::string, EventHandler> retractions_;
};

}  // namespace posecast
