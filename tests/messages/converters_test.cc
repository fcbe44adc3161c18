// Checks the converters against the messages' descriptors, so that a new command or field is covered without a new
// test.

#include <google/protobuf/util/message_differencer.h>

#include "posecast/messages/converters.h"
#include "posecast/v1/control.pb.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

namespace pb = google::protobuf;

void FillEveryField(pb::Message& message, int& counter);

// Gives a field, or a new element of it, a value that is not its default and that few other fields have.
void FillField(pb::Message& message, const pb::FieldDescriptor& field, int& counter) {
  const pb::Reflection& reflection = *message.GetReflection();
  const auto put = [&](auto set, auto add, auto value) {
    (reflection.*(field.is_repeated() ? add : set))(&message, &field, value);
  };
  const int number = ++counter;
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return put(&pb::Reflection::SetBool, &pb::Reflection::AddBool, !field.has_presence() || number % 2 == 0);
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return put(&pb::Reflection::SetInt32, &pb::Reflection::AddInt32, 1 + number % 16);  // It may be a status code.
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return put(&pb::Reflection::SetInt64, &pb::Reflection::AddInt64, number);
    case pb::FieldDescriptor::CPPTYPE_UINT32:
      return put(&pb::Reflection::SetUInt32, &pb::Reflection::AddUInt32, number);
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return put(&pb::Reflection::SetUInt64, &pb::Reflection::AddUInt64, (uint64_t{1} << 40) + number);
    case pb::FieldDescriptor::CPPTYPE_FLOAT:
      return put(&pb::Reflection::SetFloat, &pb::Reflection::AddFloat, number + 0.5f);
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return put(&pb::Reflection::SetDouble, &pb::Reflection::AddDouble, number + 0.1);
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return put(&pb::Reflection::SetEnumValue, &pb::Reflection::AddEnumValue,
                 1 + number % (field.enum_type()->value_count() - 1));
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return field.is_repeated() ? reflection.AddString(&message, &field, std::to_string(number))
                                 : reflection.SetString(&message, &field, std::to_string(number));
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      return FillEveryField(
          field.is_repeated() ? *reflection.AddMessage(&message, &field) : *reflection.MutableMessage(&message, &field),
          counter);
  }
}

// Each list gets three elements. Of a oneof, the counter chooses one field.
void FillEveryField(pb::Message& message, int& counter) {
  const int choice = counter;
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const pb::FieldDescriptor& field = *message.GetDescriptor()->field(i);
    const pb::OneofDescriptor* oneof = field.real_containing_oneof();
    if (oneof != nullptr && field.index_in_oneof() != choice % oneof->field_count()) continue;
    for (int element = 0; element < (field.is_repeated() ? 3 : 1); ++element) FillField(message, field, counter);
  }
}

template <typename Message>
class Converters : public testing::Test {};

using ConvertedMessages =
    testing::Types<v1::Command, v1::CharacterCommands, v1::NewCharacter, v1::Correction, v1::Obstacle, v1::HitQuery,
                   v1::LocateQuery, v1::Location, v1::GraphInfo, v1::ClipInfo, v1::CharacterState, v1::Explanation,
                   v1::ServerStatus, v1::TickReport, v1::ReloadAssetsResponse>;
TYPED_TEST_SUITE(Converters, ConvertedMessages);

TYPED_TEST(Converters, KeepEveryField) {
  // These starting points choose each field of each oneof, and so each kind of command.
  for (int start = 0; start < 2 * v1::Command::descriptor()->field_count(); ++start) {
    TypeParam message;
    int counter = start;
    FillEveryField(message, counter);
    TypeParam written;
    const auto read = wire::Read(message);
    if constexpr (requires { read.status(); }) {
      ASSERT_THAT(read, IsOk());
      wire::Write(*read, written);
    } else {
      wire::Write(read, written);
    }
    std::string differences;
    pb::util::MessageDifferencer differencer;
    differencer.ReportDifferencesToString(&differences);
    EXPECT_TRUE(differencer.Compare(message, written)) << differences;
  }
}

TEST(ConverterDefaults, FieldsThatAreLeftOutTakeTheirDocumentedValues) {
  EXPECT_EQ(wire::Read(v1::Play())->machine, "main");
  EXPECT_EQ(wire::Read(v1::Wield()).radius, 0.02);
  EXPECT_EQ(wire::Read(v1::HitFilter()).groups, UINT32_MAX);
  EXPECT_EQ(wire::Read(v1::HitQuery::Ray()).length, 1000);
  EXPECT_EQ(wire::Read(v1::HitQuery::Ray()).direction, glm::dvec3(0.0));
  EXPECT_EQ(wire::Read(v1::StartRagdoll()).point, std::nullopt);
  EXPECT_EQ(wire::Read(v1::ControlClip())->transport, std::nullopt);
  EXPECT_TRUE(wire::Read(v1::NewCharacter())->applies_root_motion);
}

TEST(ConverterDefaults, MalformedMessagesAreRefused) {
  const auto refused = [](const char* text) { return Fails(absl::StatusCode::kInvalidArgument, text); };
  EXPECT_THAT(wire::Read(v1::Command()), refused("a command is empty"));
  EXPECT_THAT(wire::Read(v1::SetParameter()), refused("without a value"));
  EXPECT_THAT(wire::Read(v1::HitQuery()), refused("needs a 'ray'"));
  v1::CharacterCommands entry;
  entry.add_commands()->mutable_clip()->set_transport(static_cast<v1::Transport>(v1::Transport_MAX + 1));
  EXPECT_THAT(wire::Read(entry), refused("a transport is unknown"));
}

}  // namespace
}  // namespace posecast::test
