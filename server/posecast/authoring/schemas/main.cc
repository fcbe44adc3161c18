// The build's make_schemas program, which writes a JSON Schema for each kind of file that users write.
//
// Usage: make_schemas DESCRIPTORS FOLDER. DESCRIPTORS is a descriptor set from protoc. It is needed because it has the
// proto files' comments, which the descriptors that are compiled into a program lack.

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/descriptor.pb.h>
#include <nlohmann/json.hpp>

#include "posecast/import/message_file.h"
#include "posecast/json/message_reader.h"
#include "posecast/v1/authoring.pb.h"
#include "posecast/v1/options.pb.h"

namespace posecast {
namespace {

namespace pb = google::protobuf;
using Schema = nlohmann::ordered_json;

// Converts a protobuf message type to a JSON Schema. The schema accepts what ReadMessage accepts, except for the minor
// mistakes that ReadMessage tolerates, which an editor should not suggest. Keys that start with "x-" are extensions for
// the studio.
class SchemaWriter {
 public:
  // Returns the schema of a whole file whose top-level message is a `type`.
  Schema FileSchema(const pb::Descriptor& type) {
    Schema schema = {
        {"$schema", "http://json-schema.org/draft-07/schema#"}, {"allowComments", true}, {"allowTrailingCommas", true}};
    schema.update(MessageSchema(type));
    schema["properties"]["$schema"] = {{"type", "string"}};
    schema["properties"]["version"] = {{"const", kFileVersion}};
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  // Returns the comment above a message or a field in its proto file, as one line.
  static std::string CommentOf(const auto& descriptor) {
    pb::SourceLocation location;
    if (!descriptor.GetSourceLocation(&location)) return "";
    return std::string(absl::StripAsciiWhitespace(absl::StrReplaceAll(location.leading_comments, {{"\n", ""}})));
  }

  // Returns the help that editors show for a field: its comment, and then its default.
  static std::string HelpFor(const pb::FieldDescriptor& field) {
    const pb::FieldOptions& options = field.options();
    std::string fallback = options.GetExtension(v1::default_text);
    if (fallback.empty()) fallback = options.GetExtension(v1::default_json);
    if (options.HasExtension(v1::default_false_with))
      absl::StrAppend(&fallback, ", unless `", options.GetExtension(v1::default_false_with), "` is given");
    const std::string comment = CommentOf(field);
    return fallback.empty() ? comment : absl::StrCat(comment, comment.empty() ? "" : " ", "Default: ", fallback, ".");
  }

  static Schema AnyOf(const std::vector<Schema>& choices) { return {{"anyOf", choices}}; }

  // Adds the help to a schema, unless the help is empty.
  static Schema WithHelp(Schema schema, const std::string& help) {
    if (help.empty()) return schema;
    // Draft 7 ignores any key that stands beside a $ref.
    if (schema.contains("$ref")) schema = {{"allOf", Schema::array({schema})}};
    schema["description"] = help;
    return schema;
  }

  // Returns the schema of a field as a property of its message, with its help and its default.
  Schema PropertySchema(const pb::FieldDescriptor& field) {
    const pb::FieldOptions& options = field.options();
    Schema value = FieldSchema(field);
    // A command that is one value may also be written as an object with that value as its only member.
    if (const std::string& member = options.GetExtension(v1::cpp).member(); !member.empty())
      value = AnyOf({value, {{"type", "object"}, {"properties", {{member, value}}}, {"additionalProperties", false}}});
    Schema schema = WithHelp(value, HelpFor(field));
    if (options.HasExtension(v1::default_json))
      schema["default"] = Schema::parse(options.GetExtension(v1::default_json));
    if (options.HasExtension(v1::default_text)) schema["x-default-text"] = options.GetExtension(v1::default_text);
    if (options.HasExtension(v1::default_false_with))
      schema["x-default-false-with"] = options.GetExtension(v1::default_false_with);
    return schema;
  }

  // Adds a property to `properties` for each field of `type`, without replacing an existing one. A field that is marked
  // json_inline contributes the fields of its own type instead.
  void AddProperties(const pb::Descriptor& type, Schema& properties) {
    for (int i = 0; i < type.field_count(); ++i) {
      const pb::FieldDescriptor& field = *type.field(i);
      const std::string name = JsonKeyOf(field);
      if (field.options().GetExtension(v1::json_inline)) {
        AddProperties(*field.message_type(), properties);
      } else if (!properties.contains(name)) {
        properties[name] = PropertySchema(field);
      }
      // With json_flag_of, the field may also be written as a boolean, either beside `flagged` or inside it.
      if (const std::string& flagged = field.options().GetExtension(v1::json_flag_of); !flagged.empty()) {
        const Schema flag = {{"type", "boolean"}};
        const pb::FieldDescriptor& flagged_field = *type.FindFieldByName(flagged);
        properties[name] = WithHelp(AnyOf({FieldSchema(field), flag}), HelpFor(field));
        if (!flagged_field.message_type()) continue;
        properties[flagged] = WithHelp(MessageSchema(*flagged_field.message_type()), HelpFor(flagged_field));
        properties[flagged]["properties"][name] = flag;
      }
    }
  }

  // Returns the schema of a message, including the shorthand forms that its proto options allow.
  Schema MessageSchema(const pb::Descriptor& type) {
    if (type.options().GetExtension(v1::bare)) return FieldSchema(*type.field(0));
    Schema schema = {{"type", "object"}, {"properties", Schema::object()}, {"additionalProperties", false}};
    AddProperties(type, schema["properties"]);
    if (const int count = type.field_count(); type.options().GetExtension(v1::json_list)) {
      return AnyOf(
          {{{"type", "array"}, {"items", FieldSchema(*type.field(0))}, {"minItems", count}, {"maxItems", count}},
           schema});
    }
    if (type.options().GetExtension(v1::json_plain))
      return AnyOf({{{"type", {"boolean", "number", "string", "array"}}}, schema});
    for (int i = 0; i < type.field_count(); ++i) {
      if (const pb::OneofDescriptor* oneof = type.field(i)->real_containing_oneof())
        schema["x-oneofs"][oneof->name()].push_back(type.field(i)->name());
    }
    if (!type.options().HasExtension(v1::shorthand)) return schema;
    schema["x-shorthand"] = type.options().GetExtension(v1::shorthand);
    const pb::FieldDescriptor* field = nullptr;
    for (const absl::string_view name : absl::StrSplit(type.options().GetExtension(v1::shorthand), '.'))
      field = (field != nullptr ? *field->message_type() : type).FindFieldByName(std::string(name));
    return AnyOf({schema, field != nullptr ? FieldSchema(*field) : Schema::object()});
  }

  // Returns the schema of a field's value. If the value is the name of something, such as a clip, "x-names" says of
  // what.
  Schema FieldSchema(const pb::FieldDescriptor& field) {
    Schema schema = ContainerSchema(field);
    if (field.options().HasExtension(v1::names)) schema["x-names"] = field.options().GetExtension(v1::names);
    return schema;
  }

  // Returns the field's schema as a map, a list or a single value, whichever the field is. A list of strings also
  // accepts one bare string.
  Schema ContainerSchema(const pb::FieldDescriptor& field) {
    const bool is_expression = field.options().GetExtension(v1::expression);
    if (field.is_map())
      return {{"type", "object"},
              {"additionalProperties", ElementSchema(*field.message_type()->map_value(), is_expression)}};
    Schema element = ElementSchema(field, is_expression);
    if (!field.is_repeated()) return element;
    Schema list = {{"type", "array"}, {"items", element}};
    return field.cpp_type() == pb::FieldDescriptor::CPPTYPE_STRING ? AnyOf({list, element}) : list;
  }

  // Returns the schema of a single value of the field's type, even if the field is a list.
  Schema ElementSchema(const pb::FieldDescriptor& field, bool is_expression) {
    switch (field.cpp_type()) {
      case pb::FieldDescriptor::CPPTYPE_MESSAGE:
        return ReferenceTo(*field.message_type());
      case pb::FieldDescriptor::CPPTYPE_STRING:
        return {{"type", is_expression ? Schema{"string", "number", "boolean"} : Schema("string")}};
      case pb::FieldDescriptor::CPPTYPE_BOOL:
        return {{"type", "boolean"}};
      case pb::FieldDescriptor::CPPTYPE_INT32:
        return {{"type", "integer"}};
      case pb::FieldDescriptor::CPPTYPE_UINT32:
      case pb::FieldDescriptor::CPPTYPE_UINT64:
        return {{"type", "integer"}, {"minimum", 0}};
      case pb::FieldDescriptor::CPPTYPE_ENUM: {
        Schema keywords = Schema::array();
        // The first value of every enum is UNSPECIFIED, which files do not write.
        for (int i = 1; i < field.enum_type()->value_count(); ++i)
          keywords.push_back(KeywordOf(*field.enum_type()->value(i)));
        return {{"enum", keywords}};
      }
      default:
        return {{"type", "number"}};
    }
  }

  // Returns a "$ref" to the schema of `type`, and adds that schema to `definitions_` on first use.
  Schema ReferenceTo(const pb::Descriptor& type) {
    if (type.full_name() == "google.protobuf.Value") return Schema::object();
    if (type.full_name() == "google.protobuf.Struct") return {{"type", "object"}};
    const std::string name(type.full_name().substr(type.file()->package().size() + 1));
    // The name is entered before its schema is made, since a message may contain itself.
    if (definitions_.try_emplace(name).second) definitions_[name] = WithHelp(MessageSchema(type), CommentOf(type));
    return {{"$ref", "#/definitions/" + name}};
  }

  std::map<std::string, Schema> definitions_;  // The schemas that "$ref"s point to, by message name.
};

// Writes rig.schema.json, graph.schema.json and script.schema.json in `folder`, from the descriptor set in the file
// `descriptors`. Returns false if anything cannot be read or written.
bool WriteSchemas(const std::filesystem::path& descriptors, const std::filesystem::path& folder) {
  pb::FileDescriptorSet files;
  pb::DescriptorPool pool;
  if (std::ifstream in(descriptors, std::ios::binary); !files.ParseFromIstream(&in)) return false;
  for (const pb::FileDescriptorProto& file : files.file()) pool.BuildFile(file);
  return std::ranges::all_of(std::array{"Rig", "Graph", "Script"}, [&](const std::string& kind) {
    const pb::Descriptor* type = pool.FindMessageTypeByName("posecast.v1." + kind);
    std::ofstream out(folder / (absl::AsciiStrToLower(kind) + ".schema.json"));
    return type != nullptr && out << SchemaWriter().FileSchema(*type).dump(2) << '\n' << std::flush;
  });
}

}  // namespace
}  // namespace posecast

int main(int argc, char** argv) {
  try {
    if (argc == 3 && posecast::WriteSchemas(argv[1], argv[2])) return 0;
    std::fputs("usage: make_schemas DESCRIPTORS FOLDER\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}
