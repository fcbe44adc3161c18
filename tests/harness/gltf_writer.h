#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace posecast::test {

// Keeps the buffers of a small glTF file, whose other members a test writes as JSON.
class GltfWriter {
 public:
  // These return the index of a new buffer view, or accessor.
  template <typename Number>
  int View(const std::vector<Number>& numbers) {
    return ViewOf({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
  }
  int Accessor(const std::string& json);
  int Floats(const std::vector<float>& numbers, int width);

  struct Channel {
    int node;
    std::string path;
    std::vector<float> times;
    std::vector<float> values;
    std::string interpolation = "LINEAR";
    int output = -1;  // An accessor to use instead of `values`.
  };
  void Animation(const std::string& name, const std::vector<Channel>& channels);

  // `members` are those of the top object, such as "nodes": [...].
  std::string Gltf(const std::string& members) const;
  std::string Glb(const std::string& members) const;

 private:
  int ViewOf(std::string_view bytes);
  std::string Json(const std::string& members, const std::string& uri_member) const;

  std::string buffer_ = std::string(4, '\0');
  std::vector<std::string> views_;
  std::vector<std::string> accessors_;
  std::vector<std::string> animations_;
};

}  // namespace posecast::test
