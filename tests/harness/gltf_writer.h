// Writes small glTF files for tests and benchmarks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace posecast::test {

// Collects the binary data, accessors and animations of a glTF file. The test writes the other members as JSON.
class GltfWriter {
 public:
  // Adds a buffer view of the numbers, and returns its index.
  template <typename Number>
  int View(const std::vector<Number>& numbers) {
    return ViewOf({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
  }
  // Adds an accessor that is given as JSON, and returns its index.
  int Accessor(const std::string& json);
  // Adds a view and an accessor of elements that have `width` floats each, and returns the accessor's index.
  int Floats(const std::vector<float>& numbers, int width);

  // The keys of one property of one node.
  struct Channel {
    int node;
    std::string path;  // "translation", "rotation" or "scale".
    std::vector<float> times;
    std::vector<float> values;
    std::string interpolation = "LINEAR";
    int output = -1;  // An accessor to use instead of `values`.
  };
  // Adds an animation called `name`, with accessors for the keys of its `channels`.
  void Animation(const std::string& name, const std::vector<Channel>& channels);

  // These return the whole file, as .gltf text or as binary .glb. `members` is more JSON for its top-level object, such
  // as "nodes": [...].
  std::string Gltf(const std::string& members) const;
  std::string Glb(const std::string& members) const;

 private:
  // Appends `bytes` to the buffer, adds a buffer view of them, and returns the view's index.
  int ViewOf(std::string_view bytes);
  // Returns the file's JSON. `uri_member` is the buffer's "uri" member with its comma, or is empty for a .glb.
  std::string Json(const std::string& members, const std::string& uri_member) const;

  std::string buffer_ = std::string(4, '\0');
  std::vector<std::string> views_;
  std::vector<std::string> accessors_;
  std::vector<std::string> animations_;
};

}  // namespace posecast::test
