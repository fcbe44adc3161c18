#include "posecast/builder/part.h"

#include <cmath>

#include <nlohmann/json.hpp>

namespace posecast::build {

struct Part::Json {
  // Returns the value at `path`. A missing value is created as null.
  nlohmann::ordered_json& At(Path path) {
    nlohmann::ordered_json* nested = &value;
    for (const std::string_view key : path) nested = &(*nested)[std::string(key)];
    return *nested;
  }

  nlohmann::ordered_json value = nlohmann::ordered_json::object();
};

Part::Part() : json_(std::make_unique<Json>()) {}
Part::Part(bool value) : Part() { json_->value = value; }
Part::Part(const std::string& text) : Part() { json_->value = text; }

Part::Part(double value) : Part() {
  if (!std::isfinite(value)) {
    // JSON has no NaN or infinity, and would write null, which a file's reader takes for a field that is left out. As
    // text, the value is reported as an error.
    json_->value = std::to_string(value);
  } else if (value == std::trunc(value) && std::abs(value) < 0x1p53) {
    // A whole number is written without a decimal point.
    json_->value = static_cast<int64_t>(value);
  } else {
    json_->value = value;
  }
}

Part::Part(const glm::dvec3& vector) : Part(List({vector.x, vector.y, vector.z})) {}

Part::Part(const Part& other) : json_(std::make_unique<Json>(*other.json_)) {}

Part& Part::operator=(const Part& other) {
  if (this != &other) *json_ = *other.json_;
  return *this;
}

Part::~Part() = default;

std::string Part::ToJson() const {
  return json_->value.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

Part Part::Object(std::initializer_list<std::pair<std::string_view, Part>> members) {
  Part object;
  for (const auto& [key, value] : members) object.Set({key}, value);
  return object;
}

Part Part::List(std::initializer_list<Part> elements) {
  Part list;
  list.json_->value = nlohmann::ordered_json::array();
  for (const Part& element : elements) list.Add({}, element);
  return list;
}

void Part::Set(Path path, const Part& value) { json_->At(path) = value.json_->value; }
void Part::Add(Path path, const Part& element) { json_->At(path).push_back(element.json_->value); }

}  // namespace posecast::build
