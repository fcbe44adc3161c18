#include "posecast/import/json/message_file.h"

#include <cmath>
#include <limits>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <google/protobuf/struct.pb.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/files.h"
#include "posecast/import/json/json.h"
#include "posecast/v1/authoring.pb.h"

namespace posecast {
namespace {

namespace pb = google::protobuf;

std::string Describe(const Json& json) {
  if (json.type == Json::Type::kArray) return "a list";
  if (json.type == Json::Type::kObject) return "an object";
  return json.type == Json::Type::kString ? Quoted(json.text) : json.text;
}

// Quoted or not.
std::optional<double> NumberOf(const Json& json) {
  double number = 0;
  if (!absl::SimpleAtod(json.text, &number) || !std::isfinite(number)) return std::nullopt;
  return number;
}

class MessageReader {
 public:
  explicit MessageReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  // `name` is what the user calls the value, for errors.
  void Read(const Json& json, pb::Message& message, std::string_view name) {
    const pb::Descriptor& type = *message.GetDescriptor();
    if (&type == pb::Value::descriptor()) return ReadAnything(json, static_cast<pb::Value&>(message));
    if (&type == pb::Struct::descriptor() || type.options().GetExtension(v1::bare)) {
      return ReadField(json, message, *type.field(0), name);
    }
    if (json.type == Json::Type::kString && type.options().HasExtension(v1::shorthand)) {
      return ReadShorthand(json, message, name);
    }
    if (json.type != Json::Type::kObject) return Mismatch(json, name, "an object");
    for (const Json& member : json.parts) ReadMember(member, message);
  }

 private:
  void Mismatch(const Json& json, std::string_view name, std::string_view wanted) {
    diagnostics_.Error(json.source, fmt::format("{} must be {}, not {}", Quoted(name), wanted, Describe(json)));
  }

  void ReadShorthand(const Json& json, pb::Message& message, std::string_view name) {
    const std::vector<std::string> path =
        absl::StrSplit(message.GetDescriptor()->options().GetExtension(v1::shorthand), '.');
    pb::Message* holder = &message;
    for (size_t i = 0; i + 1 < path.size(); ++i) {
      holder = holder->GetReflection()->MutableMessage(holder, holder->GetDescriptor()->FindFieldByName(path[i]));
    }
    ReadField(json, *holder, *holder->GetDescriptor()->FindFieldByName(path.back()), name);
  }

  void ReadMember(const Json& member, pb::Message& message) {
    const pb::Descriptor& type = *message.GetDescriptor();
    const pb::FieldDescriptor* field = type.FindFieldByName(member.key);
    if (field == nullptr) {
      std::vector<std::string> keys;
      keys.reserve(type.field_count());
      for (int i = 0; i < type.field_count(); ++i) keys.emplace_back(type.field(i)->name());
      return diagnostics_.Error(member.key_source, NoSuchName("key", member.key, std::move(keys)));
    }
    if (member.type == Json::Type::kNull) return;
    if (const pb::OneofDescriptor* oneof = field->real_containing_oneof()) {
      if (const pb::FieldDescriptor* other = message.GetReflection()->GetOneofFieldDescriptor(message, oneof)) {
        return diagnostics_.Error(member.key_source, fmt::format("{} cannot stand beside {}; keep one of them",
                                                                 Quoted(member.key), Quoted(other->name())));
      }
    }
    ReadField(member, message, *field, member.key);
  }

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
    } else if (field.is_repeated() && field.cpp_type() != pb::FieldDescriptor::CPPTYPE_STRING) {
      Mismatch(json, name, "a list");
    } else {
      ReadOne(json, message, field, name, is_expression);  // One name will do for a list of names.
    }
  }

  // Sets a field, or adds to a list.
  void ReadOne(const Json& json, pb::Message& message, const pb::FieldDescriptor& field, std::string_view name,
               bool is_expression) {
    const pb::Reflection& reflection = *message.GetReflection();
    const auto put = [&](auto set, auto add, auto value) {
      return (reflection.*(field.is_repeated() ? add : set))(&message, &field, std::move(value));
    };
    const std::optional<double> number = NumberOf(json);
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
      case pb::FieldDescriptor::CPPTYPE_BOOL: {
        const std::string word = absl::AsciiStrToLower(json.text);
        if (word != "true" && word != "false") return Mismatch(json, name, "true or false");
        return put(&pb::Reflection::SetBool, &pb::Reflection::AddBool, word == "true");
      }
      case pb::FieldDescriptor::CPPTYPE_INT32:
        if (!number || *number != std::trunc(*number) || std::abs(*number) > std::numeric_limits<int32_t>::max()) {
          return Mismatch(json, name, "a whole number of at most 31 bits");
        }
        return put(&pb::Reflection::SetInt32, &pb::Reflection::AddInt32, static_cast<int32_t>(*number));
      case pb::FieldDescriptor::CPPTYPE_UINT64: {
        uint64_t whole = 0;  // From its digits, since a double has too few.
        if (!absl::SimpleAtoi(json.text, &whole)) return Mismatch(json, name, "a whole number from 0 to 2^64 - 1");
        return put(&pb::Reflection::SetUInt64, &pb::Reflection::AddUInt64, whole);
      }
      case pb::FieldDescriptor::CPPTYPE_ENUM:
        if (json.type != Json::Type::kString) return Mismatch(json, name, "a keyword in double quotes");
        return put(&pb::Reflection::SetEnumValue, &pb::Reflection::AddEnumValue,
                   Keyword(json, *field.enum_type(), name));
      default:  // The schema's only other type is double.
        if (!number) return Mismatch(json, name, "a finite number");
        return put(&pb::Reflection::SetDouble, &pb::Reflection::AddDouble, *number);
    }
  }

  int Keyword(const Json& json, const pb::EnumDescriptor& type, std::string_view name) {
    std::vector<std::string> keywords;
    for (int i = 1; i < type.value_count(); ++i) {
      if (keywords.emplace_back(KeywordOf(*type.value(i))) == absl::AsciiStrToLower(json.text)) {
        return type.value(i)->number();
      }
    }
    diagnostics_.Error(json.source, NoSuchName(name, json.text, std::move(keywords)));
    return 0;
  }

  void ReadAnything(const Json& json, pb::Value& value) {
    switch (json.type) {
      case Json::Type::kNull:
        return value.set_null_value(pb::NULL_VALUE);
      case Json::Type::kBool:
        return value.set_bool_value(json.text == "true");
      case Json::Type::kString:
        return value.set_string_value(json.text);
      case Json::Type::kNumber:
        if (const std::optional<double> number = NumberOf(json)) return value.set_number_value(*number);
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
};

// Takes out the keys that every kind of file may have. False if the rest should not be read.
bool TakeHeader(Json& json, Diagnostics& diagnostics) {
  const auto version = std::ranges::find(json.parts, "version", &Json::key);
  if (version != json.parts.end() && NumberOf(*version) != kFileVersion) {
    diagnostics.Error(version->source, fmt::format("this file is of version {}, but this Posecast reads version {}",
                                                   Describe(*version), kFileVersion));
    return false;
  }
  std::erase_if(json.parts, [](const Json& member) { return member.key == "version" || member.key == "$schema"; });
  return true;
}

}  // namespace

std::string KeywordOf(const pb::EnumValueDescriptor& value) {
  // Every enum's first value is PREFIX_UNSPECIFIED, which is never written.
  const size_t prefix = value.type()->value(0)->name().size() - std::string_view("UNSPECIFIED").size();
  return absl::AsciiStrToLower(value.name().substr(prefix));
}

std::optional<Source> ReadMessage(std::string bytes, const std::string& file, pb::Message& message,
                                  Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  std::optional<Json> json = ParseJson(DecodeText(std::move(bytes)), file, diagnostics);
  if (!json || !TakeHeader(*json, diagnostics)) return std::nullopt;
  MessageReader(diagnostics).Read(*json, message, std::filesystem::path(file).filename().string());
  if (diagnostics.error_count() > errors_before) return std::nullopt;
  return json->source;
}

std::optional<Source> ReadMessageFile(const std::filesystem::path& path, pb::Message& message, Diagnostics& diagnostics,
                                      const Source& named_at, std::string* text) {
  absl::StatusOr<std::string> bytes = ReadFile(path, kMaxJsonBytes);
  if (IsModelFile(path) || HasSuffix(path, kPackSuffix)) {
    bytes = absl::InvalidArgumentError(fmt::format("this is a {}, where a {} file is needed",
                                                   IsModelFile(path) ? "model" : "pack",
                                                   absl::AsciiStrToLower(message.GetDescriptor()->name())));
  }
  if (bytes.ok() && text != nullptr) *text = *bytes;
  if (bytes.ok()) return ReadMessage(*std::move(bytes), path.string(), message, diagnostics);
  ReportFileError(path, bytes.status(), named_at, diagnostics);
  return std::nullopt;
}

void ReportFileError(const std::filesystem::path& path, const absl::Status& status, const Source& named_at,
                     Diagnostics& diagnostics) {
  const std::string message(status.message());
  if (named_at.file().empty()) return diagnostics.Error(Source(path.string()), message);
  diagnostics.Error(named_at, fmt::format("{}: {}", path.string(), message));
}

}  // namespace posecast
