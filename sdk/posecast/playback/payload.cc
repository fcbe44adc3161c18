#include "posecast/playback/payload.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace posecast {

// The parsed payload. Indexing it by a missing field gives a JSON null.
struct Payload::Json {
  const nlohmann::json& operator[](const std::string& field) const {
    static const nlohmann::json missing;
    return object.is_object() && object.contains(field) ? object[field] : missing;
  }

  nlohmann::json object;
};

Payload::Payload(std::string_view json)
    : json_(std::make_shared<const Json>(Json{nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false)})) {}

bool Payload::Bool(const std::string& field, bool fallback) const {
  return (*json_)[field].is_boolean() ? (*json_)[field].get<bool>() : fallback;
}

int64_t Payload::Int(const std::string& field, int64_t fallback) const {
  return (*json_)[field].is_number_integer() ? (*json_)[field].get<int64_t>() : fallback;
}

double Payload::Float(const std::string& field, double fallback) const {
  return (*json_)[field].is_number() ? (*json_)[field].get<double>() : fallback;
}

std::string Payload::String(const std::string& field, const std::string& fallback) const {
  return (*json_)[field].is_string() ? (*json_)[field].get<std::string>() : fallback;
}

glm::dvec3 Payload::Vector(const std::string& field, const glm::dvec3& fallback) const {
  const nlohmann::json& list = (*json_)[field];
  if (!list.is_array() || list.size() != 3 || !std::ranges::all_of(list, &nlohmann::json::is_number)) return fallback;
  return {list[0].get<double>(), list[1].get<double>(), list[2].get<double>()};
}

}  // namespace posecast
