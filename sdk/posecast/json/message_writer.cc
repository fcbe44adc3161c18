#include "posecast/json/message_writer.h"

#include <nlohmann/json.hpp>

#include "posecast/json/message_reader.h"
#include "posecast/v1/options.pb.h"

namespace posecast {
namespace {

namespace pb = google::protobuf;

nlohmann::json MessageJson(const pb::Message& message);

// Returns the JSON of a single field, or of the element of a list that `index` names.
nlohmann::json ValueJson(const pb::Message& message, const pb::FieldDescriptor& field, int index = 0) {
  const pb::Reflection& reflection = *message.GetReflection();
  const auto get = [&](auto single, auto element) {
    return field.is_repeated() ? (reflection.*element)(message, &field, index) : (reflection.*single)(message, &field);
  };
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return get(&pb::Reflection::GetBool, &pb::Reflection::GetRepeatedBool);
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return get(&pb::Reflection::GetInt32, &pb::Reflection::GetRepeatedInt32);
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return get(&pb::Reflection::GetInt64, &pb::Reflection::GetRepeatedInt64);
    case pb::FieldDescriptor::CPPTYPE_UINT32:
      return get(&pb::Reflection::GetUInt32, &pb::Reflection::GetRepeatedUInt32);
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return get(&pb::Reflection::GetUInt64, &pb::Reflection::GetRepeatedUInt64);
    case pb::FieldDescriptor::CPPTYPE_FLOAT:
      return get(&pb::Reflection::GetFloat, &pb::Reflection::GetRepeatedFloat);
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return get(&pb::Reflection::GetDouble, &pb::Reflection::GetRepeatedDouble);
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return get(&pb::Reflection::GetString, &pb::Reflection::GetRepeatedString);
    case pb::FieldDescriptor::CPPTYPE_ENUM: {
      const pb::EnumValueDescriptor* value = field.enum_type()->FindValueByNumber(
          get(&pb::Reflection::GetEnumValue, &pb::Reflection::GetRepeatedEnumValue));
      return value != nullptr && value->number() != 0 ? nlohmann::json(KeywordOf(*value)) : nlohmann::json();
    }
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  return MessageJson(field.is_repeated() ? reflection.GetRepeatedMessage(message, &field, index)
                                         : reflection.GetMessage(message, &field));
}

// Returns the JSON of a whole field: an object for a map, an array for a repeated field, and otherwise its value.
nlohmann::json FieldJson(const pb::Message& message, const pb::FieldDescriptor& field) {
  if (!field.is_repeated()) return ValueJson(message, field);
  nlohmann::json all = field.is_map() ? nlohmann::json::object() : nlohmann::json::array();
  for (int i = 0; i < message.GetReflection()->FieldSize(message, &field); ++i) {
    nlohmann::json element = ValueJson(message, field, i);
    if (field.is_map()) {
      all[element["key"].get<std::string>()] = element["value"];
    } else {
      all.push_back(std::move(element));
    }
  }
  return all;
}

// Returns the JSON of a message: an object, or an array if its type has the option `json_list`.
nlohmann::json MessageJson(const pb::Message& message) {
  const pb::Descriptor& type = *message.GetDescriptor();
  const bool is_list = type.options().GetExtension(v1::json_list);
  nlohmann::json json = is_list ? nlohmann::json::array() : nlohmann::json::object();
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    if (field.has_presence() && !message.GetReflection()->HasField(message, &field)) continue;
    (is_list ? json.emplace_back() : json[std::string(field.name())]) = FieldJson(message, field);
  }
  return json;
}

}  // namespace

std::string WriteApiJson(const pb::Message& message) {
  return MessageJson(message).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace posecast
