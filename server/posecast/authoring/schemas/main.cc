// make_schemas DESCRIPTORS FOLDER: writes a JSON Schema for each kind of file that users write. DESCRIPTORS is protoc's
// set, with the comments that the program's own descriptors lack.

#include <cstdio>
#include <exception>
#include <fstream>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/descriptor.pb.h>
#include <nlohmann/json.hpp>

#include "posecast/import/message_file.h"
#include "posecast/json/message_reader.h"
#include "posecast/v1/authoring.pb.h"

namespace posecast {
namespace {

namespace pb = google::protobuf;
using Schema = nlohmann::ordered_json;

// It follows MessageReader, but for the slips that that forgives, which an editor should not suggest. The keys
// that start with "x-" are for the studio.
class SchemaWriter {
 public:
  Schema OfFile(const pb::Descriptor& type) {
    Schema schema = {
        {"$schema", "http://json-schema.org/draft-07/schema#"}, {"allowComments", true}, {"allowTrailingCommas", true}};
    schema.update(Whole(type));
    schema["properties"]["$schema"] = {{"type", "string"}};
    schema["properties"]["version"] = {{"const", kFileVersion}};
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  static Schema Described(Schema schema, const auto& thing) {
    pb::SourceLocation location;
    if (!thing.GetSourceLocation(&location) || location.leading_comments.empty()) return schema;
    // Beside a $ref, it would be ignored.
    if (schema.contains("$ref")) schema = {{"allOf", Schema::array({schema})}};
    schema["description"] = absl::StripAsciiWhitespace(absl::StrReplaceAll(location.leading_comments, {{"\n", ""}}));
    return schema;
  }

  Schema Whole(const pb::Descriptor& type) {
    if (type.options().GetExtension(v1::bare)) return Field(*type.field(0));
    Schema schema = {{"type", "object"}, {"properties", Schema::object()}, {"additionalProperties", false}};
    for (int i = 0; i < type.field_count(); ++i)
      schema["properties"][type.field(i)->name()] = Described(Field(*type.field(i)), *type.field(i));
    for (int i = 0; i < type.field_count(); ++i) {
      if (const pb::OneofDescriptor* oneof = type.field(i)->real_containing_oneof())
        schema["x-oneofs"][oneof->name()].push_back(type.field(i)->name());
    }
    if (!type.options().HasExtension(v1::shorthand)) return schema;
    schema["x-shorthand"] = type.options().GetExtension(v1::shorthand);
    const pb::FieldDescriptor* field = nullptr;
    for (const absl::string_view name : absl::StrSplit(type.options().GetExtension(v1::shorthand), '.'))
      field = (field != nullptr ? *field->message_type() : type).FindFieldByName(std::string(name));
    return {{"anyOf", Schema::array({schema, field != nullptr ? Field(*field) : Schema::object()})}};
  }

  Schema Field(const pb::FieldDescriptor& field) {
    Schema schema = Contents(field);
    if (field.options().HasExtension(v1::names)) schema["x-names"] = field.options().GetExtension(v1::names);
    return schema;
  }

  Schema Contents(const pb::FieldDescriptor& field) {
    const bool is_expression = field.options().GetExtension(v1::expression);
    if (field.is_map())
      return {{"type", "object"}, {"additionalProperties", One(*field.message_type()->map_value(), is_expression)}};
    Schema one = One(field, is_expression);
    if (!field.is_repeated()) return one;
    Schema list = {{"type", "array"}, {"items", one}};
    return field.cpp_type() == pb::FieldDescriptor::CPPTYPE_STRING ? Schema{{"anyOf", Schema::array({list, one})}}
                                                                   : list;
  }

  Schema One(const pb::FieldDescriptor& field, bool is_expression) {
    switch (field.cpp_type()) {
      case pb::FieldDescriptor::CPPTYPE_MESSAGE:
        return Reference(*field.message_type());
      case pb::FieldDescriptor::CPPTYPE_STRING:
        return {{"type", is_expression ? Schema{"string", "number", "boolean"} : Schema("string")}};
      case pb::FieldDescriptor::CPPTYPE_BOOL:
        return {{"type", "boolean"}};
      case pb::FieldDescriptor::CPPTYPE_INT32:
        return {{"type", "integer"}};
      case pb::FieldDescriptor::CPPTYPE_UINT64:
        return {{"type", "integer"}, {"minimum", 0}};
      case pb::FieldDescriptor::CPPTYPE_ENUM: {
        Schema keywords = Schema::array();
        for (int i = 1; i < field.enum_type()->value_count(); ++i)
          keywords.push_back(KeywordOf(*field.enum_type()->value(i)));
        return {{"enum", keywords}};
      }
      default:
        return {{"type", "number"}};
    }
  }

  Schema Reference(const pb::Descriptor& type) {
    if (type.full_name() == "google.protobuf.Value") return Schema::object();
    if (type.full_name() == "google.protobuf.Struct") return {{"type", "object"}};
    const std::string name(type.full_name().substr(type.file()->package().size() + 1));
    // It is there before it is written, since it may hold itself.
    if (definitions_.try_emplace(name).second) definitions_[name] = Described(Whole(type), type);
    return {{"$ref", "#/definitions/" + name}};
  }

  std::map<std::string, Schema> definitions_;
};

bool WriteSchemas(const std::filesystem::path& descriptors, const std::filesystem::path& folder) {
  pb::FileDescriptorSet files;
  pb::DescriptorPool pool;
  if (std::ifstream in(descriptors, std::ios::binary); !files.ParseFromIstream(&in)) return false;
  for (const pb::FileDescriptorProto& file : files.file()) pool.BuildFile(file);
  return std::ranges::all_of(std::array{"Rig", "Graph", "Script"}, [&](const std::string& kind) {
    const pb::Descriptor* type = pool.FindMessageTypeByName("posecast.v1." + kind);
    std::ofstream out(folder / (absl::AsciiStrToLower(kind) + ".schema.json"));
    return type != nullptr && out << SchemaWriter().OfFile(*type).dump(2) << '\n' << std::flush;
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
