// Loads the libraries that only a game server needs, so that a client can be shipped without them.
#pragma once

#include <string>

namespace posecast::godot {

// One of Posecast's libraries, from the extension's own folder. It is never unloaded, since it may have threads.
class SharedLibrary {
 public:
  // `name` has no prefix or suffix, as in "posecast_world_c". Throws a Refusal if the library cannot be loaded.
  explicit SharedLibrary(const std::string& name);

  // Returns the function called `name`. Throws a Refusal if there is none.
  template <typename Signature>
  Signature* Find(const std::string& name) const {
    return reinterpret_cast<Signature*>(FindAddress(name));
  }

 private:
  void* FindAddress(const std::string& name) const;

  void* handle_ = nullptr;
};

}  // namespace posecast::godot
