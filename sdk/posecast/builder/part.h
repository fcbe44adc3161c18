// The JSON value that the builders in graph.h and nodes.h assemble, and the base class that makes their calls chain.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <glm/vec3.hpp>

namespace posecast::build {

// Holds one JSON value of a graph file. Every builder is a Part, so one builder can be passed to another, which copies
// it.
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

  // Makes an empty JSON object.
  Part();
  Part(const Part& other);
  Part& operator=(const Part& other);
  ~Part();

  // Returns the value as indented JSON text.
  std::string ToJson() const;

 protected:
  // The sequence of object keys that locates a nested value. An empty path means this value itself.
  using Path = std::initializer_list<std::string_view>;

  // Makes a JSON object with these members, in this order.
  static Part Object(std::initializer_list<std::pair<std::string_view, Part>> members);
  // Makes a JSON array of these elements.
  static Part List(std::initializer_list<Part> elements);
  // Replaces the value at `path`, and makes any objects that are missing on the way there.
  void Set(Path path, const Part& value);
  // Appends an element to the array at `path`, and makes that array if it is missing.
  void Add(Path path, const Part& element);

 private:
  struct Json;  // Defined in part.cc, so that users do not need the JSON library's headers.
  std::unique_ptr<Json> json_;
};

// An argument that is the text of an expression, or a constant number or bool.
using Expression = Part;

// An argument that is a node from nodes.h, or the name of a clip to play in a loop.
using Pose = Part;

// The base class of every builder. `Self` is the builder's own class, which each call returns so that calls can chain.
template <typename Self>

class Builder : public Part {
 protected:
  // Sets the value at `path`, and returns the builder.
  Self& With(Path path, const Part& value) {
    Set(path, value);
    return static_cast<Self&>(*this);
  }

  // Appends an element to the array at `path`, and returns the builder.
  Self& WithAppended(Path path, const Part& element) {
    Add(path, element);
    return static_cast<Self&>(*this);
  }
};

}  // namespace posecast::build
