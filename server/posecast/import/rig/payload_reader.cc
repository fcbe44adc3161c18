#include "posecast/import/rig/payload_reader.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "posecast/diagnostics/names.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

using AnyValue = google::protobuf::Value;

// Converts a number, and writes it as an integer if it is whole.
nlohmann::json ToJson(double number) {
  const bool is_whole = number == std::trunc(number) && std::abs(number) < 0x1p53;
  return is_whole ? nlohmann::json(static_cast<int64_t>(number)) : nlohmann::json(number);
}

nlohmann::json ToJson(const AnyValue& value);

nlohmann::json ToJson(const google::protobuf::Struct& object) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [key, value] : object.fields()) json[key] = ToJson(value);
  return json;
}

nlohmann::json ToJson(const AnyValue& value) {
  if (value.has_struct_value()) return ToJson(value.struct_value());
  if (value.has_string_value()) return value.string_value();
  if (value.has_bool_value()) return value.bool_value();
  if (value.has_number_value()) return ToJson(value.number_value());
  if (!value.has_list_value()) return nullptr;
  nlohmann::json list = nlohmann::json::array();
  for (const AnyValue& element : value.list_value().values()) list.push_back(ToJson(element));
  return list;
}

// Converts `value` to JSON of `type`, parsing quoted numbers and booleans. Returns null if it cannot be converted.
nlohmann::json AsType(v1::PayloadType type, const AnyValue& value) {
  if (type == v1::PAYLOAD_TYPE_ANY) return ToJson(value);
  if (type == v1::PAYLOAD_TYPE_STRING) return value.has_string_value() ? ToJson(value) : nullptr;
  if (type == v1::PAYLOAD_TYPE_BOOL) {
    const std::string word = absl::AsciiStrToLower(value.string_value());
    if (word == "true" || word == "false") return word == "true";
    return value.has_bool_value() ? ToJson(value) : nullptr;
  }
  if (type == v1::PAYLOAD_TYPE_VECTOR) {
    nlohmann::json list = nlohmann::json::array();
    for (const AnyValue& element : value.list_value().values()) list.push_back(AsType(v1::PAYLOAD_TYPE_FLOAT, element));
    return list.size() == 3 && std::ranges::all_of(list, &nlohmann::json::is_number) ? list : nullptr;
  }
  double number = value.number_value();
  if (!value.has_number_value() && !(absl::SimpleAtod(value.string_value(), &number) && std::isfinite(number)))
    return nullptr;
  return type == v1::PAYLOAD_TYPE_FLOAT || ToJson(number).is_number_integer() ? ToJson(number) : nullptr;
}

// Converts one field's value, and reports an error if it has the wrong type or is not among the field's `one_of`.
nlohmann::json ReadPayloadField(const std::string& name, const v1::PayloadField& field, const AnyValue& value,
                                const Source& source, Diagnostics& diagnostics) {
  constexpr std::array<std::string_view, 7> kWanted = {
      "given a type", "true or false", "a whole number", "a number", "text in double quotes", "[x, y, z]", ""};
  nlohmann::json json = AsType(field.type(), value);
  if (json.is_null() && field.type() != v1::PAYLOAD_TYPE_ANY) {
    diagnostics.Error(source, fmt::format("{} must be {}", Quoted(name), kWanted[field.type()]));
  } else if (!field.one_of().empty() &&
             std::ranges::find(field.one_of(), value.string_value()) == field.one_of().end()) {
    diagnostics.Error(source, NoSuch(Printable(name), value.string_value(), field.one_of()));
  }
  return json;
}

// Returns whether `key` looks like the name of a colour, whose three numbers must not be treated as a vector.
bool IsNameOfColour(const std::string& key) {
  const std::string name = absl::AsciiStrToLower(key);
  return std::ranges::any_of(std::array{"color", "colour", "rgb", "tint"},
                             [&](const char* word) { return absl::StrContains(name, word); });
}

// Serializes a payload, or a value inside one. Vectors are written without spaces, and other lists of three with
// spaces: that is how a client, which has no cue types, knows what to convert to its engine's axes. `has_vectors` says
// whether lists of three count as vectors where `type` does not declare them.
std::string PayloadText(const nlohmann::json& json, bool has_vectors = true,
                        const v1::CueType& type = v1::CueType::default_instance()) {
  if (!json.is_structured()) return json.dump();
  std::vector<std::string> parts;
  if (json.is_array()) {
    for (const nlohmann::json& element : json) parts.push_back(PayloadText(element, has_vectors));
    return "[" + absl::StrJoin(parts, has_vectors || parts.size() != 3 ? "," : ", ") + "]";
  }
  for (const auto& [key, value] : json.items()) {
    const auto field = type.fields().find(key);
    const bool is_vector = field != type.fields().end() ? field->second.type() == v1::PAYLOAD_TYPE_VECTOR
                                                        : has_vectors && !IsNameOfColour(key);
    parts.push_back(nlohmann::json(key).dump() + ":" + PayloadText(value, is_vector));
  }
  return "{" + absl::StrJoin(parts, ",") + "}";
}

// Returns the event's payload as text, checked against `type`. Missing and unknown fields are passed to `report`, which
// makes them errors or warnings.
std::string ReadPayload(const v1::CueType& type, const v1::TrackEvent& event, const Source& source,
                        Diagnostics& diagnostics, void (Diagnostics::*report)(const Source&, std::string_view)) {
  const auto& given = event.payload().fields();
  nlohmann::json json = ToJson(event.payload());
  for (const auto* entry : SortedByKey(given)) {
    const auto& [name, value] = *entry;
    if (const auto field = type.fields().find(name); field != type.fields().end()) {
      json[name] = ReadPayloadField(name, field->second, value, source["payload"][name], diagnostics);
    } else {
      (diagnostics.*report)(source["payload"][name], NoSuch("payload field", name, type.fields(), kKeyOf));
    }
  }
  for (const auto* entry : SortedByKey(type.fields())) {
    const auto& [name, field] = *entry;
    if (given.contains(name)) continue;
    if (!field.has_default_()) {
      (diagnostics.*report)(source["payload"], fmt::format("this event's payload needs {}", Quoted(name)));
    } else if (!field.default_().has_null_value()) {
      json[name] = AsType(field.type(), field.default_());
    }
  }
  return json.empty() && !event.has_payload() ? "" : PayloadText(json, true, type);
}

// Returns the fields of each conventional native event. A null default marks a field that may be left out.
std::map<std::string, v1::CueType> MakeNativeTypes() {
  std::map<std::string, v1::CueType> types;
  const auto add = [&](const char* event, const char* name, v1::PayloadType type, bool is_required = false) {
    v1::PayloadField& field = (*types[event].mutable_fields())[name];
    field.set_type(type);
    if (!is_required) field.mutable_default_()->set_null_value(google::protobuf::NULL_VALUE);
  };
  add("AE_FOOTSTEP", "Foot", v1::PAYLOAD_TYPE_ANY, true);
  add("AE_FOOTSTEP", "attachment", v1::PAYLOAD_TYPE_STRING);
  add("AE_FOOTSTEP", "volume", v1::PAYLOAD_TYPE_FLOAT);
  for (const char* sound :
       {"AE_CL_PLAYSOUND", "AE_CL_PLAYSOUND_ATTACHMENT", "AE_CL_PLAYSOUND_POSITION", "AE_SV_PLAYSOUND"}) {
    add(sound, "name", v1::PAYLOAD_TYPE_STRING, true);
    add(sound, "attachment", v1::PAYLOAD_TYPE_STRING);
  }
  add("AE_GENERIC_EVENT", "TypeName", v1::PAYLOAD_TYPE_STRING, true);
  add("AE_GENERIC_EVENT", "Int", v1::PAYLOAD_TYPE_INT);
  add("AE_GENERIC_EVENT", "Float", v1::PAYLOAD_TYPE_FLOAT);
  add("AE_GENERIC_EVENT", "StringData", v1::PAYLOAD_TYPE_STRING);
  add("AE_GENERIC_EVENT", "Vector", v1::PAYLOAD_TYPE_VECTOR);
  add("AE_CL_BODYGROUP_SET_VALUE", "bodygroup", v1::PAYLOAD_TYPE_STRING, true);
  add("AE_CL_BODYGROUP_SET_VALUE", "value", v1::PAYLOAD_TYPE_INT, true);
  return types;
}

// Serializes the payload of an event of unknown type, without validating it.
std::string UncheckedPayload(const v1::TrackEvent& event) {
  return event.has_payload() ? PayloadText(ToJson(event.payload())) : "";
}

}  // namespace

PayloadReader::PayloadReader(const v1::Rig& rig, const Source& source, Diagnostics& diagnostics)
    : rig_(rig), diagnostics_(diagnostics) {
  for (const auto* cue : SortedByKey(rig.cues())) {
    for (const auto* entry : SortedByKey(cue->second.fields())) {
      const auto& [name, field] = *entry;
      const Source where = source["cues"][cue->first][name];
      if (field.type() == v1::PAYLOAD_TYPE_UNSPECIFIED) {
        diagnostics.Error(where, fmt::format("field {} needs a 'type'", Quoted(name)));
      } else if (!field.one_of().empty() && field.type() != v1::PAYLOAD_TYPE_STRING) {
        diagnostics.Error(where["one_of"], "only a string has 'one_of'");
      } else if (field.has_default_()) {
        ReadPayloadField(name, field, field.default_(), where["default"], diagnostics);
      }
    }
  }
}

std::string PayloadReader::ReadCuePayload(const v1::TrackEvent& event, const Source& source) const {
  const auto type = rig_.cues().find(event.cue());
  if (type != rig_.cues().end()) return ReadPayload(type->second, event, source, diagnostics_, &Diagnostics::Error);
  if (!rig_.cues().empty())
    diagnostics_.Error(source["cue"], [&] { return NoSuch("cue type", event.cue(), rig_.cues(), kKeyOf); });
  return UncheckedPayload(event);
}

// Engines have native events and fields of their own, so unknown ones only get a warning.
std::string PayloadReader::ReadNativePayload(const v1::TrackEvent& event, const Source& source) const {
  static const std::map<std::string, v1::CueType> types = MakeNativeTypes();
  const auto type = types.find(event.native());
  if (type != types.end()) return ReadPayload(type->second, event, source, diagnostics_, &Diagnostics::Warning);
  if (event.native() == "AE_MANAGED_EVENT") {
    diagnostics_.Error(source["native"], "AE_MANAGED_EVENT is reserved for typed events; write a 'cue' instead");
  } else {
    diagnostics_.Warning(source["native"], NoSuch("conventional native event", event.native(), types, kKeyOf));
  }
  return UncheckedPayload(event);
}

}  // namespace posecast
