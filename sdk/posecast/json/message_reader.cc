#include "posecast/json/message_reader.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <google/protobuf/struct.pb.h>

#include "posecast/diagnostics/names.h"
#include "posecast/v1/authoring.pb.h"
#include "posecast/v1/options.pb.h"

namespace posecast {
namespace {

namespace pb = google::protobuf;

// Returns the value as an unsigned integer, or nothing if it is not an integer from 0 to `most`.
std::optional<uint64_t> UnsignedOf(const Json& json, uint64_t most) {
  uint64_t whole = 0;
  // The digits are tried first, since a double holds whole numbers exactly only up to 2^53.
  if (!absl::SimpleAtoi(json.text, &whole)) {
    const double number = json.ToNumber().value_or(-1);
    if (number < 0 || number > 0x1p53 || number != std::trunc(number)) return std::nullopt;
    whole = static_cast<uint64_t>(number);
  }
  return whole <= most ? std::optional(whole) : std::nullopt;
}

// Returns the repeated field of `type` that has the option `json_inline`, or null. Such a field has no key of its own:
// its elements' keys are written directly in the enclosing object.
const pb::FieldDescriptor* InlineFieldOf(const pb::Descriptor& type) {
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->options().GetExtension(v1::json_inline)) return type.field(i);
  }
  return nullptr;
}

// Returns each key that an object of this type may have.
std::vector<std::string> KeysOf(const pb::Descriptor& type) {
  const pb::FieldDescriptor* inline_field = InlineFieldOf(type);
  std::vector<std::string> keys;
  if (inline_field != nullptr) keys = KeysOf(*inline_field->message_type());
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor* field = type.field(i);
    if (field != inline_field && std::ranges::find(keys, JsonKeyOf(*field)) == keys.end())
      keys.emplace_back(JsonKeyOf(*field));
  }
  return keys;
}

// Returns the value as a boolean, or nothing if it is not one. The words may be quoted, and in any case.
std::optional<bool> BoolOf(const Json& json) {
  const std::string word = absl::AsciiStrToLower(json.text);
  return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

// The fields of a message whose options change how its object is read.
struct SpecialFields {
  explicit SpecialFields(const pb::Descriptor& type) : inline_field(InlineFieldOf(type)) {
    const pb::Descriptor& keyed = inline_field != nullptr ? *inline_field->message_type() : type;
    for (int i = 0; i < keyed.field_count(); ++i) {
      if (keyed.field(i)->options().HasExtension(v1::json_flag_of)) flags.push_back(keyed.field(i));
    }
  }

  const pb::FieldDescriptor* inline_field;
  std::vector<const pb::FieldDescriptor*> flags;  // The fields that have the option `json_flag_of`.
};

// Returns whether a plain JSON value is of the kind that a field takes, for the option `json_plain`.
bool Fits(const Json& json, const pb::FieldDescriptor& field) {
  int32_t whole = 0;
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return json.type == Json::Type::kBool;
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return json.type == Json::Type::kNumber && absl::SimpleAtoi(json.text, &whole);
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return json.type == Json::Type::kString;
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      return json.type == Json::Type::kArray && field.message_type()->options().GetExtension(v1::json_list);
    default:
      return json.type == Json::Type::kNumber;
  }
}

// Fills a Protobuf message from JSON by reflection. In each function, `name` is how error messages refer to the value.
class MessageReader {
 public:
  MessageReader(Diagnostics& diagnostics, bool takes_protobuf_spelling)
      : diagnostics_(diagnostics), takes_protobuf_spelling_(takes_protobuf_spelling) {}

  // Reads `json` into `message`, from an object or from any shorter form that the message's options allow.
  void Read(const Json& json, pb::Message& message, std::string_view name) {
    const pb::Descriptor& type = *message.GetDescriptor();
    const pb::MessageOptions& options = type.options();
    if (&type == pb::Value::descriptor()) return ReadAnything(json, static_cast<pb::Value&>(message));
    if (&type == pb::Struct::descriptor() || options.GetExtension(v1::bare))
      return ReadField(json, message, *type.field(0), name);
    if (json.type == Json::Type::kObject) return ReadObject(json, message);
    if (json.type == Json::Type::kString && options.HasExtension(v1::shorthand))
      return ReadShorthand(json, message, name);
    if (options.GetExtension(v1::json_list)) return ReadList(json, message, name);
    for (int i = 0; options.GetExtension(v1::json_plain) && i < type.field_count(); ++i) {
      if (Fits(json, *type.field(i))) return ReadField(json, message, *type.field(i), name);
    }
    Mismatch(json, name, "an object");
  }

 private:
  // Reports that `json` has the wrong type. `wanted` describes the right one, such as "a list".
  void Mismatch(const Json& json, std::string_view name, std::string_view wanted) {
    diagnostics_.Error(json.source, fmt::format("{} must be {}, not {}", Quoted(name), wanted, json.Describe()));
  }

  // Removes the flag `key` from `object`, and returns whether it was present and true. An object under that key is no
  // flag but the field of the same name, and stays.
  bool TakeFlag(Json& object, std::string_view key) {
    const auto member = std::ranges::find(object.parts, key, &Json::key);
    if (member == object.parts.end() || member->type == Json::Type::kObject) return false;
    const std::optional<bool> flag = member->type == Json::Type::kNull ? false : BoolOf(*member);
    if (!flag) Mismatch(*member, key, "true or false");
    object.parts.erase(member);
    return flag.value_or(false);
  }

  // Returns a copy of `object` in which boolean flags have renamed the keys that they modify, as the option
  // `json_flag_of` specifies. It turns {"place": {..., "teleport": true}} into {"teleport": {...}}, for example.
  // Returns nothing if the object has no key that one of `flags` is for.
  std::optional<Json> WithFlagsApplied(const Json& object, std::span<const pb::FieldDescriptor* const> flags) {
    std::optional<Json> changed;
    for (const pb::FieldDescriptor* field : flags) {
      const std::string flag(field->name());
      const std::string& flagged = field->options().GetExtension(v1::json_flag_of);
      if (std::ranges::find(object.parts, flagged, &Json::key) == object.parts.end()) continue;
      if (!changed) changed = object;
      const bool is_set_beside = TakeFlag(*changed, flag);
      Json& member = *std::ranges::find(changed->parts, flagged, &Json::key);
      if (TakeFlag(member, flag) || is_set_beside) member.key = flag;
    }
    return changed;
  }

  void ReadObject(const Json& object, pb::Message& message) {
    const pb::Descriptor* type = message.GetDescriptor();
    const SpecialFields& special = special_fields_.try_emplace(type, *type).first->second;
    const std::optional<Json> changed = WithFlagsApplied(object, special.flags);
    for (const Json& member : (changed ? *changed : object).parts) ReadMember(member, message, special.inline_field);
  }

  // Reads a message that is written as a plain string. The option `shorthand` names the field that gets the string.
  void ReadShorthand(const Json& json, pb::Message& message, std::string_view name) {
    const std::vector<std::string> path =
        absl::StrSplit(message.GetDescriptor()->options().GetExtension(v1::shorthand), '.');
    pb::Message* holder = &message;
    for (size_t i = 0; i + 1 < path.size(); ++i) {
      holder = holder->GetReflection()->MutableMessage(holder, holder->GetDescriptor()->FindFieldByName(path[i]));
    }
    ReadField(json, *holder, *holder->GetDescriptor()->FindFieldByName(path.back()), name);
  }

  // Reads a message that is written as a list of its fields' values, such as [x, y, z].
  void ReadList(const Json& json, pb::Message& message, std::string_view name) {
    const pb::Descriptor& type = *message.GetDescriptor();
    const std::string wanted = fmt::format("a list of {} numbers", type.field_count());
    if (json.type != Json::Type::kArray) return Mismatch(json, name, wanted);
    if (std::cmp_not_equal(json.parts.size(), type.field_count()))
      return diagnostics_.Error(json.source,
                                fmt::format("{} must be {}, not of {}", Quoted(name), wanted, json.parts.size()));
    for (int i = 0; i < type.field_count(); ++i) ReadField(json.parts[i], message, *type.field(i), name);
  }

  // Returns the field of `type` that a JSON key names, or null. An inline field has no key, and is never returned.
  const pb::FieldDescriptor* FindField(const pb::Descriptor& type, const std::string& key) const {
    const pb::FieldDescriptor* field = type.FindFieldByName(key);
    for (int i = 0; field == nullptr && i < type.field_count(); ++i) {
      if (JsonKeyOf(*type.field(i)) == key) field = type.field(i);
    }
    if (field == nullptr && takes_protobuf_spelling_) field = type.FindFieldByCamelcaseName(key);
    return field != nullptr && !field->options().GetExtension(v1::json_inline) ? field : nullptr;
  }

  // Reads one member of an object into the field that its key names, or else into a new element of `inline_field`,
  // which may be null.
  void ReadMember(const Json& member, pb::Message& message, const pb::FieldDescriptor* inline_field) {
    const pb::Reflection& reflection = *message.GetReflection();
    const pb::FieldDescriptor* field = FindField(*message.GetDescriptor(), member.key);
    const bool is_inline = inline_field != nullptr && FindField(*inline_field->message_type(), member.key) != nullptr;
    if (field == nullptr && !is_inline) {
      return diagnostics_.Error(member.key_source, NoSuchName("key", member.key, KeysOf(*message.GetDescriptor())));
    }
    if (member.type == Json::Type::kNull) return;
    if (field == nullptr) return ReadMember(member, *reflection.AddMessage(&message, inline_field), nullptr);
    if (const std::string& flagged = field->options().GetExtension(v1::json_flag_of);
        !flagged.empty() && member.type == Json::Type::kBool)
      return diagnostics_.Error(member.key_source,
                                fmt::format("{} needs a {} beside it", Quoted(member.key), Quoted(flagged)));
    if (const pb::OneofDescriptor* oneof = field->real_containing_oneof()) {
      if (const pb::FieldDescriptor* other = reflection.GetOneofFieldDescriptor(message, oneof)) {
        return diagnostics_.Error(member.key_source, fmt::format("{} cannot stand beside {}; keep one of them",
                                                                 Quoted(member.key), Quoted(other->name())));
      }
    }
    const bool is_wrapped =
        member.type == Json::Type::kObject && !field->options().GetExtension(v1::cpp).member().empty();
    is_wrapped ? ReadWrapped(member, message, *field) : ReadField(member, message, *field, member.key);
  }

  // Reads a command whose Protobuf field is a scalar, but which the JSON wraps in an object like the command's C++
  // struct. For example, {"stop_ragdoll": {"duration": 0.2}} means {"stop_ragdoll": 0.2}.
  void ReadWrapped(const Json& object, pb::Message& message, const pb::FieldDescriptor& field) {
    const std::string& key = field.options().GetExtension(v1::cpp).member();
    if (object.parts.empty()) {
      const std::string& usual = field.options().GetExtension(v1::default_json);
      if (const std::optional<Json> value = usual.empty() ? std::nullopt : ParseJson(usual, "", diagnostics_))
        return ReadField(*value, message, field, key);
      return diagnostics_.Error(object.source, fmt::format("{} needs the key {}", Quoted(object.key), Quoted(key)));
    }
    for (const Json& member : object.parts) {
      if (member.key != key) return diagnostics_.Error(member.key_source, NoSuchName("key", member.key, {key}));
      ReadField(member, message, field, key);
    }
  }

  // Reads the whole value of `field`, which may be a map, a list or a single value.
  void ReadField(const Json& json, pb::Message& message, const pb::FieldDescriptor& field, std::string_view name) {
    const bool is_expression = field.options().GetExtension(v1::expression);
    if (field.is_map()) {
      if (json.type != Json::Type::kObject) return Mismatch(json, name, "an object");
      for (const Json& member : json.parts) {
        pb::Message& entry = *message.GetReflection()->AddMessage(&message, &field);
        entry.GetReflection()->SetString(&entry, field.message_type()->map_key(), member.key);
        ReadOne(member, entry, *field.message_type()->map_value(), member.key, is_expression);
      }
    } else if (field.is_repeated() && json.type == Json::Type::kArray) {
      for (const Json& element : json.parts) ReadOne(element, message, field, name, is_expression);
    } else if (field.is_repeated() && field.cpp_type() != pb::FieldDescriptor::CPPTYPE_STRING &&
               !takes_protobuf_spelling_) {
      Mismatch(json, name, "a list");
    } else {
      ReadOne(json, message, field, name, is_expression);  // One name will do for a list of names.
    }
  }

  // Sets a singular field, or adds one element to a repeated one. With `is_expression`, a string field also accepts a
  // number or a boolean.
  void ReadOne(const Json& json, pb::Message& message, const pb::FieldDescriptor& field, std::string_view name,
               bool is_expression) {
    const pb::Reflection& reflection = *message.GetReflection();
    const auto put = [&](auto set, auto add, auto value) {
      return (reflection.*(field.is_repeated() ? add : set))(&message, &field, std::move(value));
    };
    const std::optional<double> number = json.ToNumber();
    switch (field.cpp_type()) {
      case pb::FieldDescriptor::CPPTYPE_MESSAGE:
        return Read(json,
                    field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                        : *reflection.MutableMessage(&message, &field),
                    name);
      case pb::FieldDescriptor::CPPTYPE_STRING:
        if (json.type != Json::Type::kString && (!is_expression || (json.type != Json::Type::kBool && !number))) {
          return Mismatch(json, name, is_expression ? "an expression" : "text in double quotes");
        }
        return field.is_repeated() ? reflection.AddString(&message, &field, json.text)
                                   : reflection.SetString(&message, &field, json.text);
      case pb::FieldDescriptor::CPPTYPE_BOOL:
        if (const std::optional<bool> flag = BoolOf(json))
          return put(&pb::Reflection::SetBool, &pb::Reflection::AddBool, *flag);
        return Mismatch(json, name, "true or false");
      case pb::FieldDescriptor::CPPTYPE_INT32:
        if (!number || *number != std::trunc(*number) || *number < INT32_MIN || *number > INT32_MAX)
          return Mismatch(json, name, "a whole number of at most 31 bits");
        return put(&pb::Reflection::SetInt32, &pb::Reflection::AddInt32, static_cast<int32_t>(*number));
      case pb::FieldDescriptor::CPPTYPE_UINT32:
        if (const std::optional<uint64_t> whole = UnsignedOf(json, UINT32_MAX))
          return put(&pb::Reflection::SetUInt32, &pb::Reflection::AddUInt32, static_cast<uint32_t>(*whole));
        return Mismatch(json, name, "a whole number from 0 to 2^32 - 1");
      case pb::FieldDescriptor::CPPTYPE_UINT64:
        if (const std::optional<uint64_t> whole = UnsignedOf(json, UINT64_MAX))
          return put(&pb::Reflection::SetUInt64, &pb::Reflection::AddUInt64, *whole);
        return Mismatch(json, name, "a whole number from 0 to 2^64 - 1");
      case pb::FieldDescriptor::CPPTYPE_INT64: {
        int64_t whole = 0;
        if (!absl::SimpleAtoi(json.text, &whole)) return Mismatch(json, name, "a whole number of at most 63 bits");
        return put(&pb::Reflection::SetInt64, &pb::Reflection::AddInt64, whole);
      }
      case pb::FieldDescriptor::CPPTYPE_ENUM:
        return put(&pb::Reflection::SetEnumValue, &pb::Reflection::AddEnumValue,
                   ReadKeyword(json, *field.enum_type(), name));
      case pb::FieldDescriptor::CPPTYPE_FLOAT:
        if (!number || std::abs(*number) > std::numeric_limits<float>::max())
          return Mismatch(json, name, "a finite number");
        return put(&pb::Reflection::SetFloat, &pb::Reflection::AddFloat, static_cast<float>(*number));
      case pb::FieldDescriptor::CPPTYPE_DOUBLE:
        if (!number) return Mismatch(json, name, "a finite number");
        return put(&pb::Reflection::SetDouble, &pb::Reflection::AddDouble, *number);
    }
  }

  // Returns the number of the enum's value that the JSON names, or 0 after reporting an error.
  int ReadKeyword(const Json& json, const pb::EnumDescriptor& type, std::string_view name) {
    std::vector<std::string> keywords;
    for (int i = 0; i < type.value_count(); ++i) {
      const pb::EnumValueDescriptor& value = *type.value(i);
      if (takes_protobuf_spelling_ && (json.text == value.name() || json.ToNumber() == value.number()))
        return value.number();
      // The first value is UNSPECIFIED, which has no keyword.
      if (i > 0 && keywords.emplace_back(KeywordOf(value)) == absl::AsciiStrToLower(json.text) &&
          json.type == Json::Type::kString)
        return value.number();
    }
    if (json.type == Json::Type::kString) {
      diagnostics_.Error(json.source, NoSuchName(name, json.text, std::move(keywords)));
    } else {
      Mismatch(json, name, "a keyword in double quotes");
    }
    return 0;
  }

  // Reads any JSON into a google.protobuf.Value, which has no schema.
  void ReadAnything(const Json& json, pb::Value& value) {
    switch (json.type) {
      case Json::Type::kNull:
        return value.set_null_value(pb::NULL_VALUE);
      case Json::Type::kBool:
        return value.set_bool_value(json.text == "true");
      case Json::Type::kString:
        return value.set_string_value(json.text);
      case Json::Type::kNumber:
        if (const std::optional<double> number = json.ToNumber()) return value.set_number_value(*number);
        return diagnostics_.Error(json.source, fmt::format("{} is not a finite number", Quoted(json.text)));
      case Json::Type::kArray: {
        pb::ListValue& list = *value.mutable_list_value();
        for (const Json& element : json.parts) ReadAnything(element, *list.add_values());
        return;
      }
      case Json::Type::kObject:
        auto& fields = *value.mutable_struct_value()->mutable_fields();
        for (const Json& member : json.parts) ReadAnything(member, fields[member.key]);
    }
  }

  Diagnostics& diagnostics_;
  const bool takes_protobuf_spelling_;  // Whether to accept the extra spellings that ReadApiJson() lists.
  // A cache, since a large graph has thousands of objects of a few types.
  std::map<const pb::Descriptor*, SpecialFields> special_fields_;
};

}  // namespace

std::string KeywordOf(const pb::EnumValueDescriptor& value) {
  // Every enum's first value is PREFIX_UNSPECIFIED, which gives the length of the prefix.
  const size_t prefix = value.type()->value(0)->name().size() - std::string_view("UNSPECIFIED").size();
  return absl::AsciiStrToLower(value.name().substr(prefix));
}

void ReadFileJson(const Json& json, std::string_view name, pb::Message& message, Diagnostics& diagnostics) {
  MessageReader(diagnostics, /*takes_protobuf_spelling=*/false).Read(json, message, name);
}

absl::Status ReadApiJson(std::string_view text, std::string_view name, pb::Message& message) {
  Diagnostics diagnostics;
  if (const std::optional<Json> json = ParseJson(text, /*file=*/"", diagnostics))
    MessageReader(diagnostics, /*takes_protobuf_spelling=*/true).Read(*json, message, name);
  if (diagnostics.error_count() == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(diagnostics.findings().front().message);
}

std::string JsonKeyOf(const pb::FieldDescriptor& field) {
  const std::string& key = field.options().GetExtension(v1::json_key);
  return key.empty() ? std::string(field.name()) : key;
}

}  // namespace posecast
