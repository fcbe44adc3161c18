#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/reflection.h>

#include "formats/parts.h"
#include "fuzz/mutations.h"

namespace posecast::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Every message and text that there is, to change or to take from.
struct Contents {
  void Add(Message& message) {
    messages.push_back(&message);
    const auto& reflection = *message.GetReflection();
    std::vector<const FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      const bool is_list = field->is_repeated();
      for (int i = 0; i < (is_list ? reflection.FieldSize(message, field) : 1); ++i) {
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE)
          Add(*(is_list ? reflection.MutableRepeatedMessage(&message, field, i)
                        : reflection.MutableMessage(&message, field)));
        if (field->type() == FieldDescriptor::TYPE_STRING)
          texts.push_back(is_list ? reflection.GetRepeatedString(message, field, i)
                                  : reflection.GetString(message, field));
      }
    }
  }

  std::vector<Message*> messages;
  std::vector<std::string> texts = {""};
};

template <typename Number>
Number AwkwardAs(Dice& dice) {
  const double number = AwkwardNumber(dice);
  if constexpr (std::is_floating_point_v<Number>)
    return static_cast<Number>(std::abs(number) > 3.1e38 && sizeof(Number) == 4 ? INFINITY : number);
  return static_cast<Number>(std::abs(number) < 0x1p63 ? static_cast<int64_t>(number) : INT64_MAX);
}

// Packed numbers, as a state's fields and a clip's keys are.
void MutateBytes(std::string& bytes, Dice& dice) {
  const auto put = [&](auto number) {
    const size_t at = dice.Below(bytes.size() / sizeof(number) + 1) * sizeof(number);
    bytes.resize(std::max(bytes.size(), at + sizeof(number)));
    std::memcpy(&bytes[at], &number, sizeof(number));
  };
  const size_t choice = dice.Below(6);
  choice == 0   ? put(AwkwardAs<double>(dice))
  : choice == 1 ? put(AwkwardAs<float>(dice))
  : choice == 2 ? put(AwkwardAs<uint8_t>(dice))
                : dice.scramble(bytes);
}

// Of a list, the element at `index`, which may be one past its last.
template <typename Value>
void Put(Message& message, const FieldDescriptor* field, int index, const Value& value) {
  const auto list = message.GetReflection()->GetMutableRepeatedFieldRef<Value>(&message, field);
  index < list.size() ? list.Set(index, value) : list.Add(value);
}

void MutateField(Message& message, const FieldDescriptor* field, const Contents& others, Dice& dice) {
  using google::protobuf::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const bool is_list = field->is_repeated();
  const int size = is_list ? reflection.FieldSize(message, field) : 0;
  const int index = static_cast<int>(dice.Below(size + 1));
  if (index < size && dice.Below(3) == 0) {
    reflection.SwapElements(&message, field, index, size - 1);
    if (dice.Below(3) > 0) reflection.RemoveLast(&message, field);
    return;
  }
  const auto set = [&]<typename Value>(void (Reflection::*setter)(Message*, const FieldDescriptor*, Value) const,
                                       Value value) {
    is_list ? Put(message, field, index, value) : (reflection.*setter)(&message, field, value);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return set(&Reflection::SetInt32, AwkwardAs<int32_t>(dice));
    case FieldDescriptor::CPPTYPE_UINT32:
      return set(&Reflection::SetUInt32, AwkwardAs<uint32_t>(dice));
    case FieldDescriptor::CPPTYPE_INT64:
      return set(&Reflection::SetInt64, AwkwardAs<int64_t>(dice));
    case FieldDescriptor::CPPTYPE_UINT64:
      return set(&Reflection::SetUInt64, dice.Below(2) == 0 ? uint64_t{1 + dice.Below(4)} : AwkwardAs<uint64_t>(dice));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return set(&Reflection::SetFloat, AwkwardAs<float>(dice));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return set(&Reflection::SetDouble, AwkwardAs<double>(dice));
    case FieldDescriptor::CPPTYPE_BOOL:
      return set(&Reflection::SetBool, dice.Below(2) == 0);
    case FieldDescriptor::CPPTYPE_ENUM:
      return set(&Reflection::SetEnumValue, static_cast<int>(dice.Below(field->enum_type()->value_count() + 1)));
    case FieldDescriptor::CPPTYPE_STRING: {
      std::string text = dice.OneOf(others.texts);
      if (field->type() == FieldDescriptor::TYPE_BYTES) {
        text = !is_list       ? reflection.GetString(message, field)
               : index < size ? reflection.GetRepeatedString(message, field, index)
                              : "";
        MutateBytes(text, dice);
      }
      return is_list ? Put(message, field, index, text) : reflection.SetString(&message, field, text);
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      Message& inner = *(is_list ? reflection.AddMessage(&message, field) : reflection.MutableMessage(&message, field));
      std::vector<Message*> alike = others.messages;
      std::erase_if(alike, [&](const Message* each) { return each->GetDescriptor() != inner.GetDescriptor(); });
      if (!alike.empty() && dice.Below(4) > 0) return inner.CopyFrom(*dice.OneOf(alike));
      const int fields = inner.GetDescriptor()->field_count();
      for (size_t count = fields > 0 ? dice.Below(3) : 0; count > 0; --count)
        MutateField(inner, inner.GetDescriptor()->field(static_cast<int>(dice.Below(fields))), others, dice);
  }
}

void MutateMessage(Message& root, const Contents& others, Dice& dice) {
  Contents own;
  own.Add(root);
  // By type first, so that the few of one are not lost among the many of another.
  std::vector<const google::protobuf::Descriptor*> types;
  for (const Message* each : own.messages) {
    if (std::ranges::find(types, each->GetDescriptor()) == types.end()) types.push_back(each->GetDescriptor());
  }
  const auto* type = dice.Below(2) == 0 ? dice.OneOf(types) : dice.OneOf(own.messages)->GetDescriptor();
  std::erase_if(own.messages, [&](const Message* each) { return each->GetDescriptor() != type; });
  if (type->field_count() == 0) return;
  Message& message = *dice.OneOf(own.messages);
  const FieldDescriptor* field = type->field(static_cast<int>(dice.Below(type->field_count())));
  dice.Below(10) == 0 ? message.GetReflection()->ClearField(&message, field)
                      : MutateField(message, field, others, dice);
}

std::unique_ptr<Message> Parsed(PartTypes types, const test::Part& part) {
  std::unique_ptr<Message> message(types[part.kind % types.size()]->New());
  if (!message->ParseFromString(part.bytes)) message->Clear();
  return message;
}

}  // namespace

void MutateParts(PartTypes types, std::string& file, const std::string& other, Dice& dice) {
  std::vector<test::Part> parts = test::SplitParts(file);
  const std::vector<test::Part> other_parts = test::SplitParts(other);
  if (parts.empty() || other_parts.empty()) return dice.scramble(file);

  const auto part = parts.begin() + static_cast<ptrdiff_t>(dice.Below(parts.size()));
  const size_t choice = parts.size() > 1 ? dice.Below(12) : 3;
  if (choice == 0) {
    parts.erase(part);
  } else if (choice == 1) {
    parts.insert(part, dice.OneOf(other_parts));
  } else if (choice == 2) {
    parts.insert(part, {static_cast<uint8_t>(dice.Below(types.size()))});
  } else {
    Contents others;
    std::vector<std::unique_ptr<Message>> donors;
    while (donors.size() < std::min<size_t>(other_parts.size(), 6))
      others.Add(*donors.emplace_back(Parsed(types, dice.OneOf(other_parts))));
    const std::unique_ptr<Message> message = Parsed(types, *part);
    for (size_t count = 1 + dice.Below(2); count > 0; --count) MutateMessage(*message, others, dice);
    part->bytes = message->SerializeAsString();
  }
  file = test::JoinParts(parts);
}

}  // namespace posecast::fuzz
