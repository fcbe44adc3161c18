// Mutates inputs that are made of Protobuf messages, field by field, through reflection.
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

// All the messages and strings found inside some messages, to choose from for changing or for copying.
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

// Returns an AwkwardNumber, converted to the type without undefined behaviour.
template <typename Number>
Number AwkwardAs(RandomSource& random) {
  const double number = AwkwardNumber(random);
  if constexpr (std::is_floating_point_v<Number>)
    return static_cast<Number>(std::abs(number) > 3.1e38 && sizeof(Number) == 4 ? INFINITY : number);
  return static_cast<Number>(std::abs(number) < 0x1p63 ? static_cast<int64_t>(number) : INT64_MAX);
}

// Changes a bytes field, often by writing a number into it, since a state's fields and a clip's keys are packed
// numbers.
void MutateBytes(std::string& bytes, RandomSource& random) {
  const auto put = [&](auto number) {
    const size_t at = random.Below(bytes.size() / sizeof(number) + 1) * sizeof(number);
    bytes.resize(std::max(bytes.size(), at + sizeof(number)));
    std::memcpy(&bytes[at], &number, sizeof(number));
  };
  const size_t choice = random.Below(6);
  choice == 0   ? put(AwkwardAs<double>(random))
  : choice == 1 ? put(AwkwardAs<float>(random))
  : choice == 2 ? put(AwkwardAs<uint8_t>(random))
                : random.scramble(bytes);
}

// Sets the element at `index` of a repeated field, or appends one if `index` is past the last.
template <typename Value>
void Put(Message& message, const FieldDescriptor* field, int index, const Value& value) {
  const auto list = message.GetReflection()->GetMutableRepeatedFieldRef<Value>(&message, field);
  index < list.size() ? list.Set(index, value) : list.Add(value);
}

// Gives the field a new value, or changes one element if it is repeated. Strings and messages come from `others`.
void MutateField(Message& message, const FieldDescriptor* field, const Contents& others, RandomSource& random) {
  using google::protobuf::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const bool is_list = field->is_repeated();
  const int size = is_list ? reflection.FieldSize(message, field) : 0;
  const int index = static_cast<int>(random.Below(size + 1));
  if (index < size && random.Below(3) == 0) {
    reflection.SwapElements(&message, field, index, size - 1);
    if (random.Below(3) > 0) reflection.RemoveLast(&message, field);
    return;
  }
  const auto set = [&]<typename Value>(void (Reflection::*setter)(Message*, const FieldDescriptor*, Value) const,
                                       Value value) {
    is_list ? Put(message, field, index, value) : (reflection.*setter)(&message, field, value);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return set(&Reflection::SetInt32, AwkwardAs<int32_t>(random));
    case FieldDescriptor::CPPTYPE_UINT32:
      return set(&Reflection::SetUInt32, AwkwardAs<uint32_t>(random));
    case FieldDescriptor::CPPTYPE_INT64:
      return set(&Reflection::SetInt64, AwkwardAs<int64_t>(random));
    case FieldDescriptor::CPPTYPE_UINT64:
      return set(&Reflection::SetUInt64,
                 random.Below(2) == 0 ? uint64_t{1 + random.Below(4)} : AwkwardAs<uint64_t>(random));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return set(&Reflection::SetFloat, AwkwardAs<float>(random));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return set(&Reflection::SetDouble, AwkwardAs<double>(random));
    case FieldDescriptor::CPPTYPE_BOOL:
      return set(&Reflection::SetBool, random.Below(2) == 0);
    case FieldDescriptor::CPPTYPE_ENUM:
      return set(&Reflection::SetEnumValue, static_cast<int>(random.Below(field->enum_type()->value_count() + 1)));
    case FieldDescriptor::CPPTYPE_STRING: {
      std::string text = random.OneOf(others.texts);
      if (field->type() == FieldDescriptor::TYPE_BYTES) {
        text = !is_list       ? reflection.GetString(message, field)
               : index < size ? reflection.GetRepeatedString(message, field, index)
                              : "";
        MutateBytes(text, random);
      }
      return is_list ? Put(message, field, index, text) : reflection.SetString(&message, field, text);
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      Message& inner = *(is_list ? reflection.AddMessage(&message, field) : reflection.MutableMessage(&message, field));
      std::vector<Message*> alike = others.messages;
      std::erase_if(alike, [&](const Message* each) { return each->GetDescriptor() != inner.GetDescriptor(); });
      if (!alike.empty() && random.Below(4) > 0) return inner.CopyFrom(*random.OneOf(alike));
      const int fields = inner.GetDescriptor()->field_count();
      for (size_t count = fields > 0 ? random.Below(3) : 0; count > 0; --count)
        MutateField(inner, inner.GetDescriptor()->field(static_cast<int>(random.Below(fields))), others, random);
  }
}

// Changes or clears one field anywhere inside the message.
void MutateMessage(Message& root, const Contents& others, RandomSource& random) {
  Contents own;
  own.Add(root);
  // Half the time a type is chosen first, so that a rare type's messages are not lost among those of a common one.
  std::vector<const google::protobuf::Descriptor*> types;
  for (const Message* each : own.messages) {
    if (std::ranges::find(types, each->GetDescriptor()) == types.end()) types.push_back(each->GetDescriptor());
  }
  const auto* type = random.Below(2) == 0 ? random.OneOf(types) : random.OneOf(own.messages)->GetDescriptor();
  std::erase_if(own.messages, [&](const Message* each) { return each->GetDescriptor() != type; });
  if (type->field_count() == 0) return;
  Message& message = *random.OneOf(own.messages);
  const FieldDescriptor* field = type->field(static_cast<int>(random.Below(type->field_count())));
  random.Below(10) == 0 ? message.GetReflection()->ClearField(&message, field)
                        : MutateField(message, field, others, random);
}

std::unique_ptr<Message> Parsed(PartTypes types, const test::Part& part) {
  std::unique_ptr<Message> message(types[part.kind % types.size()]->New());
  if (!message->ParseFromString(part.bytes)) message->Clear();
  return message;
}

}  // namespace

void MutateParts(PartTypes types, std::string& file, const std::string& other, RandomSource& random) {
  std::vector<test::Part> parts = test::SplitParts(file);
  const std::vector<test::Part> other_parts = test::SplitParts(other);
  if (parts.empty() || other_parts.empty()) return random.scramble(file);

  const auto part = parts.begin() + static_cast<ptrdiff_t>(random.Below(parts.size()));
  const size_t choice = parts.size() > 1 ? random.Below(12) : 3;
  if (choice == 0) {
    parts.erase(part);
  } else if (choice == 1) {
    parts.insert(part, random.OneOf(other_parts));
  } else if (choice == 2) {
    parts.insert(part, {static_cast<uint8_t>(random.Below(types.size()))});
  } else {
    Contents others;
    std::vector<std::unique_ptr<Message>> donors;
    while (donors.size() < std::min<size_t>(other_parts.size(), 6))
      others.Add(*donors.emplace_back(Parsed(types, random.OneOf(other_parts))));
    const std::unique_ptr<Message> message = Parsed(types, *part);
    for (size_t count = 1 + random.Below(2); count > 0; --count) MutateMessage(*message, others, random);
    part->bytes = message->SerializeAsString();
  }
  file = test::JoinParts(parts);
}

}  // namespace posecast::fuzz
