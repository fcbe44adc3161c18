#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <glm/vec3.hpp>

namespace posecast::build {

// A piece of a graph file. The builders in graph.h and nodes.h are made of these.
class Part {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a graph reads best with bare numbers and names.
  Part(bool value);
  Part(int value) : Part(static_cast<double>(value)) {}
  Part(double value);
  Part(const char* text) : Part(std::string(text)) {}
  Part(const std::string& text);
  Part(const glm::dvec3& vector);
  // NOLINTEND(google-explicit-constructor)

  // An empty object.
  Part();
  Part(const Part& other);
  Part& operator=(const Part& other);
  ~Part();

  std::string ToJson() const;

 protected:
  using Path = std::initializer_list<std::string_view>;

  static Part Object(std::initializer_list<std::pair<std::string_view, Part>> members);
  static Part List(std::initializer_list<Part> elements);
  void Set(Path path, const Part& value);
  // To a list.
  void Add(Path path, const Part& element);

 private:
  struct Json;
  std::unique_ptr<Json> json_;
};

// An expression's text, or a number or a bool in its place.
using Expression = Part;

// A node from nodes.h, or the name of a clip to loop.
using Pose = Part;

// The base of a builder whose calls chain.
template <typename Self>

class Builder : public Part {
 protected:
  Self& With(Path path, const Part& value) {
    Set(path, value);
    return static_cast<Self&>(*this);
  }

  Self& WithMore(Path path, const Part& element) {
    Add(path, element);
    return static_cast<Self&>(*this);
  }
};

}  // namespace posecast::build
