#include "generator/converters.h"

#include <algorithm>
#include <set>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/substitute.h>

#include "posecast/v1/options.pb.h"

namespace posecast::generator {
namespace {

namespace pb = google::protobuf;
using absl::StrCat;
using absl::Substitute;

// Returns the option that says how a message, or a field, maps to the SDK's C++ types.
const v1::CppMapping& MappingOf(const pb::Descriptor& type) { return type.options().GetExtension(v1::cpp_struct); }
const v1::CppMapping& MappingOf(const pb::FieldDescriptor& field) { return field.options().GetExtension(v1::cpp); }

// Appends to `types` each message that has the `cpp_struct` option, among `type` and the messages nested in it.
void AddConvertedTypes(const pb::Descriptor& type, std::vector<const pb::Descriptor*>& types) {
  if (type.options().HasExtension(v1::cpp_struct)) types.push_back(&type);
  for (int i = 0; i < type.nested_type_count(); ++i) AddConvertedTypes(*type.nested_type(i), types);
}

// Returns every message in `files` that has converters, including nested messages.
std::vector<const pb::Descriptor*> ConvertedTypes(Files files) {
  std::vector<const pb::Descriptor*> types;
  for (const pb::FileDescriptor* file : files) {
    for (int i = 0; i < file->message_type_count(); ++i) AddConvertedTypes(*file->message_type(i), types);
  }
  return types;
}

// Returns the name that protoc gives to a message's class or to an enum, inside the namespace posecast::v1.
std::string ClassName(const auto& type) {
  return absl::StrReplaceAll(type.full_name().substr(type.file()->package().size() + 1), {{".", "_"}});
}

// Returns whether reading a message of this type can fail, in which case its Read() returns an absl::StatusOr.
bool CanFail(const pb::Descriptor& type) {
  if (MappingOf(type).by_hand()) return false;
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    const pb::OneofDescriptor* oneof = field.real_containing_oneof();
    if (field.options().HasExtension(v1::if_unknown)) return true;
    if (oneof != nullptr && oneof->options().HasExtension(v1::if_unset)) return true;
    if (field.message_type() != nullptr && CanFail(*field.message_type())) return true;
  }
  return false;
}

// Returns the C++ signature of the Write() that converts a struct to the message `type`.
std::string WriteSignature(const pb::Descriptor& type) {
  return Substitute("void Write(const $0& value, v1::$1& out)", MappingOf(type).type(), ClassName(type));
}

// Returns the C++ signature of the Read() that converts the message `type` to its struct.
std::string ReadSignature(const pb::Descriptor& type) {
  const std::string& result = MappingOf(type).type();
  return Substitute("$0 Read(const v1::$1& message)", CanFail(type) ? StrCat("absl::StatusOr<", result, ">") : result,
                    ClassName(type));
}

// Returns whether the message is nothing but one oneof. Its C++ type is then the variant itself.
bool IsVariant(const pb::Descriptor& type) {
  return type.real_oneof_decl_count() == 1 && type.oneof_decl(0)->field_count() == type.field_count();
}

// Returns the C++ expression for the member of `value` that holds a field, or that holds the field's whole oneof.
std::string MemberOf(const pb::FieldDescriptor& field) {
  if (const pb::OneofDescriptor* oneof = field.real_containing_oneof())
    return IsVariant(*field.containing_type()) ? "value" : StrCat("value.", oneof->name());
  return MappingOf(field).member().empty() ? StrCat("value.", field.name()) : "value." + MappingOf(field).member();
}

// Returns a C++ statement that returns an InvalidArgumentError with the text `error`.
std::string ReturnErrorStatement(const std::string& error) {
  return Substitute("return absl::InvalidArgumentError(\"$0\");", absl::CEscape(error));
}

// Returns the statement that sets a single field of `out` to the C++ expression `given`.
std::string SetField(const pb::FieldDescriptor& field, const std::string& given) {
  if (field.message_type() != nullptr) return Substitute("Write($1, *out.mutable_$0());", field.name(), given);
  if (field.enum_type() == nullptr) return Substitute("out.set_$0($1);", field.name(), given);
  return Substitute("out.set_$0(static_cast<v1::$2>($1));", field.name(), given, ClassName(*field.enum_type()));
}

// Returns the statement that assigns a message field, or a list of messages, to the C++ expression `target`.
std::string AssignMessage(const pb::FieldDescriptor& field, const std::string& target) {
  const std::string read = Substitute("$0(message.$1())", field.is_repeated() ? "ReadAll" : "Read", field.name());
  return Substitute(CanFail(*field.message_type()) ? "POSECAST_ASSIGN($0, $1);" : "$0 = $1;", target, read);
}

// Returns the code in Write() that copies one member of `value` to `field` of `out`.
std::string WriteField(const pb::FieldDescriptor& field) {
  const std::string member = MemberOf(field);
  if (!field.is_repeated())
    return Substitute("  if (const auto* given = IfPresent($0)) $1\n", member, SetField(field, "*given"));
  if (field.message_type() != nullptr && !field.is_map())
    return Substitute("  WriteAll($1, *out.mutable_$0());\n", field.name(), member);
  return Substitute("  out.mutable_$0()->$2($1.begin(), $1.end());\n", field.name(), member,
                    field.is_map() ? "insert" : "Add");
}

// Returns the code in Read() that copies `field` of `message` to its member of `value`. The member keeps its C++
// default if the field is optional and unset, or is an empty string.
std::string ReadField(const pb::FieldDescriptor& field) {
  const auto& name = field.name();
  const std::string member = MemberOf(field);
  if (field.is_map() || (field.is_repeated() && field.message_type() == nullptr))
    return Substitute("  $1.$2(message.$0().begin(), message.$0().end());\n", name, member,
                      field.is_map() ? "insert" : "assign");
  if (field.is_repeated()) return Substitute("  $0\n", AssignMessage(field, member));
  if (field.message_type() != nullptr) {
    return Substitute("  if (message.has_$0() || !kIsOptional<decltype($1)>) {\n    $2\n  }\n", name, member,
                      AssignMessage(field, member));
  }
  if (field.enum_type() != nullptr) {
    const std::string& error = field.options().GetExtension(v1::if_unknown);
    const std::string check = Substitute("  if (!v1::$1_IsValid(message.$0())) $2\n", name,
                                         ClassName(*field.enum_type()), ReturnErrorStatement(error));
    return Substitute("$2  AssignEnum(message.$0(), $1);\n", name, member, error.empty() ? "" : check);
  }
  if (field.has_presence()) return Substitute("  if (message.has_$0()) $1 = message.$0();\n", name, member);
  if (field.cpp_type() == pb::FieldDescriptor::CPPTYPE_STRING)
    return Substitute("  if (!message.$0().empty()) $1 = message.$0();\n", name, member);
  return Substitute("  $1 = message.$0();\n", name, member);
}

// Returns the C++ type of the variant alternative that holds `field`, which is in a oneof.
std::string AlternativeOf(const pb::FieldDescriptor& field) {
  if (!MappingOf(field).type().empty()) return MappingOf(field).type();
  if (field.message_type() != nullptr) return MappingOf(*field.message_type()).type();
  return Substitute("std::decay_t<decltype(v1::$0().$1())>", ClassName(*field.containing_type()), field.name());
}

// Returns the code in Write() that visits a variant and sets the matching field of `oneof`. The visitor has no
// catch-all lambda, so an alternative that the oneof lacks is a compile error.
std::string WriteOneof(const pb::OneofDescriptor& oneof) {
  std::set<std::string> lambdas;
  for (int i = 0; i < oneof.field_count(); ++i) {
    const pb::FieldDescriptor& field = *oneof.field(i);
    const v1::CppMapping& mapping = MappingOf(field);
    const std::string body = mapping.by_hand()
                                 ? Substitute("Write$0(given, out);", mapping.type())
                                 : SetField(field, mapping.member().empty() ? "given" : "given." + mapping.member());
    lambdas.insert(Substitute("      [&](const $0& given) { $1 }", AlternativeOf(field), body));
  }
  return Substitute("  std::visit(Overloaded{\n$0\n  }, $1);\n", absl::StrJoin(lambdas, ",\n"),
                    MemberOf(*oneof.field(0)));
}

// Returns the switch in Read() that sets a variant from whichever field of `oneof` is set.
std::string ReadOneof(const pb::OneofDescriptor& oneof) {
  const std::string member = MemberOf(*oneof.field(0));
  std::string code = Substitute("  switch (static_cast<int>(message.$0_case())) {\n", oneof.name());
  for (int i = 0; i < oneof.field_count(); ++i) {
    const pb::FieldDescriptor& field = *oneof.field(i);
    const v1::CppMapping& mapping = MappingOf(field);
    std::string statement;
    if (mapping.by_hand()) {
      statement = Substitute("$0 = Read$1(message);", member, mapping.type());
    } else if (field.message_type() != nullptr) {
      statement = AssignMessage(field, member);
    } else if (mapping.member().empty()) {
      statement = Substitute("$0 = message.$1();", member, field.name());
    } else {
      statement = Substitute("$0 = $2{.$3 = message.$1()};", member, field.name(), mapping.type(), mapping.member());
    }
    code += Substitute("    case $0: {\n      $1\n      break;\n    }\n", field.number(), statement);
  }
  const std::string& error = oneof.options().GetExtension(v1::if_unset);
  return Substitute("$0    default:\n      $1\n  }\n", code, error.empty() ? "break;" : ReturnErrorStatement(error));
}

// Returns a statement that compiles only if the struct has no more members than the message fills.
std::string MemberCountCheck(const pb::Descriptor& type) {
  if (IsVariant(type)) return "";
  std::set<std::string> names;
  for (int i = 0; i < type.field_count(); ++i)
    names.insert(absl::StrReplaceAll(MemberOf(*type.field(i)), {{".", "_"}}));
  if (names.empty()) return "  static_assert(std::is_empty_v<std::decay_t<decltype(value)>>);\n";
  return Substitute("  [[maybe_unused]] const auto& [$0] = value;\n", absl::StrJoin(names, ", "));
}

// Returns the C++ definitions of Write() and Read() for the message `type`.
std::string Definitions(const pb::Descriptor& type) {
  std::string write = MemberCountCheck(type);
  std::string read;
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    const pb::OneofDescriptor* oneof = field.real_containing_oneof();
    if (oneof != nullptr && field.index_in_oneof() > 0) continue;
    write += oneof != nullptr ? WriteOneof(*oneof) : WriteField(field);
    read += oneof != nullptr ? ReadOneof(*oneof) : ReadField(field);
  }
  return Substitute("$0 {\n$1}\n\n$2 {\n  $3 value;\n$4  return value;\n}\n\n", WriteSignature(type), write,
                    ReadSignature(type), MappingOf(type).type(), read);
}

}  // namespace

std::string ConverterDeclarations(Files files) {
  std::string classes;
  std::string functions;
  for (const pb::Descriptor* type : ConvertedTypes(files)) {
    classes += Substitute("class $0;\n", ClassName(*type));
    functions += Substitute("$0;\n$1;\n", WriteSignature(*type), ReadSignature(*type));
  }
  return Substitute("#pragma once\n\nnamespace posecast::v1 {\n$0}\n\nnamespace posecast::wire {\n$1}\n", classes,
                    functions);
}

std::string ConverterDefinitions(Files files) {
  std::string includes = "#include \"posecast/messages/converter_support.h\"\n";
  for (const pb::FileDescriptor* file : files) {
    if (!ConvertedTypes({&file, 1}).empty())
      includes += Substitute("#include \"$0\"\n", absl::StrReplaceAll(file->name(), {{".proto", ".pb.h"}}));
  }
  std::string functions;
  for (const pb::Descriptor* type : ConvertedTypes(files)) {
    if (!MappingOf(*type).by_hand()) functions += Definitions(*type);
  }
  return Substitute("$0\nnamespace posecast::wire {\n\n$1}\n", includes, functions);
}

}  // namespace posecast::generator
