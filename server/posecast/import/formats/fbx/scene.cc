#include "posecast/import/formats/fbx/scene.h"

#include <map>
#include <ranges>
#include <unordered_map>

#include <absl/strings/str_replace.h>

namespace posecast::fbx {
namespace {

// The index of a property's first value, which follows its name, its type, its label and its flags.
constexpr size_t kFirstPropertyValue = 4;

// Returns an object's name without its class. A text file writes "Model::NAME", and a binary file "NAME\0\1Model".
std::string ParseObjectName(std::string_view written, bool is_text) {
  if (!is_text) return std::string(written.substr(0, written.find('\0')));
  const size_t colons = written.find("::");
  return absl::StrReplaceAll(std::string(written.substr(colons == std::string_view::npos ? 0 : colons + 2)),
                             {{"&quot;", "\""}, {"&cr;", "\r"}, {"&lf;", "\n"}});
}

}  // namespace

const Record& Object::Property(std::string_view property) const {
  static const Record none;
  for (const Record* holder : {record, defaults}) {
    if (holder == nullptr) continue;
    for (const Record& each : std::views::reverse((*holder)["Properties70"].children)) {
      if (each.Text() == property) return each;
    }
  }
  return none;
}

double Object::Number(std::string_view property, double fallback) const {
  const Record& found = Property(property);
  return found.values.size() > kFirstPropertyValue ? found.Number(kFirstPropertyValue) : fallback;
}

glm::dvec3 Object::Vector(std::string_view property, const glm::dvec3& fallback) const {
  const Record& found = Property(property);
  if (found.values.size() <= kFirstPropertyValue) return fallback;
  return {found.Number(kFirstPropertyValue), found.Number(kFirstPropertyValue + 1),
          found.Number(kFirstPropertyValue + 2)};
}

std::vector<const Object*> Object::Children(std::string_view of_kind) const {
  std::vector<const Object*> found;
  for (const Link& link : children) {
    if (link.object->kind == of_kind) found.push_back(link.object);
  }
  return found;
}

const Object* Object::Child(std::string_view of_kind, std::string_view property) const {
  for (const Link& link : children) {
    if (link.object->kind == of_kind && link.property == property) return link.object;
  }
  return nullptr;
}

Scene::Scene(const Container& container)
    : container_(container), settings_{.record = &container.root["GlobalSettings"]} {
  std::map<std::string_view, const Record*> defaults;
  for (const Record& type : container.root["Definitions"].children) defaults[type.Text()] = &type["PropertyTemplate"];

  std::unordered_map<int64_t, Object*> by_id;
  for (const Record& record : container.root["Objects"].children) {
    Object& object =
        objects_.emplace_back(Object{record.name, record.Text(2), ParseObjectName(record.Text(1), container.is_text),
                                     &record, defaults[record.name]});
    by_id.try_emplace(record.Integer(), &object);
  }
  for (const Record& connection : container.root["Connections"].children) {
    const auto child = by_id.find(connection.Integer(1));
    const auto parent = by_id.find(connection.Integer(2));
    if (child == by_id.end() || parent == by_id.end() || !connection.Text().starts_with('O')) continue;
    parent->second->children.push_back({child->second, connection.Text(3)});
    child->second->parents.push_back({parent->second, connection.Text(3)});
  }
}

std::vector<const Object*> Scene::All(std::string_view kind) const {
  std::vector<const Object*> found;
  for (const Object& object : objects_) {
    if (object.kind == kind) found.push_back(&object);
  }
  return found;
}

double Scene::ticks_per_second() const {
  constexpr int kOldDefinition = 127;
  const Record& header = container_.root["FBXHeaderExtension"];
  const Record& definition = header["OtherFlags"]["TCDefinition"];
  const bool is_new =
      header["FBXHeaderVersion"].Integer() >= 1004 && definition && definition.Integer() != kOldDefinition;
  return is_new ? 141'120'000 : 46'186'158'000;
}

double Scene::frame_rate() const {
  constexpr double kNtsc = 1000.0 / 1001;
  // The frame rate of each TimeMode. The 0 stands for a custom rate.
  constexpr std::array<double, 19> kRates = {30, 120, 100,  60,         50, 48, 30, 30,         30 * kNtsc, 30 * kNtsc,
                                             25, 24,  1000, 24 * kNtsc, 0,  96, 72, 60 * kNtsc, 120 * kNtsc};
  const double mode = settings_.Number("TimeMode");
  const double rate = mode >= 0 && mode < kRates.size() ? kRates[static_cast<size_t>(mode)] : 0;
  const double custom = settings_.Number("CustomFrameRate");
  if (rate > 0) return rate;
  return custom > 0 && custom <= 10'000 ? custom : kRates[0];
}

}  // namespace posecast::fbx
