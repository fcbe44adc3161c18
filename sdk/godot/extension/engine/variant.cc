#include "engine/variant.h"

#include <cstring>

namespace posecast::godot {
namespace {

using String = Owned<Type::kString>;
using ByteArray = Owned<Type::kPackedByteArray>;

std::string Utf8Of(const String& string) {
  std::string text(static_cast<size_t>(engine.string_to_utf8_chars(&string, nullptr, 0)), '\0');
  engine.string_to_utf8_chars(&string, text.data(), std::ssize(text));
  return text;
}

std::string NameOf(Type type) {
  String name;
  engine.variant_get_type_name(type, &name);
  return Utf8Of(name);
}

}  // namespace

Variant::Variant(const char* text) {
  String string;
  engine.string_new_with_utf8_chars_and_len2(&string, text, static_cast<int64_t>(std::strlen(text)));
  engine.get_variant_from_type_constructor(Type::kString)(this, &string);
}

Variant Variant::Empty(Type type) {
  Variant empty(Unset{});
  CallError error;
  engine.variant_construct(type, &empty, nullptr, 0, &error);
  return empty;
}

Variant Variant::Array() { return Empty(Type::kArray); }

Variant Variant::Dictionary(Entries entries) {
  Variant dictionary = Empty(Type::kDictionary);
  for (const auto& [key, value] : entries) dictionary.Set(key, value);
  return dictionary;
}

Variant Variant::Bytes(const void* data, size_t size) {
  const Variant zeros = Empty(Type::kPackedByteArray);
  if (size == 0) return zeros;
  const Variant length = size;
  if (zeros.Call("resize", &length).ToInt() != 0) throw std::bad_alloc();
  ByteArray bytes;
  engine.get_variant_to_type_constructor(Type::kPackedByteArray)(&bytes, &zeros);
  std::memcpy(engine.packed_byte_array_operator_index(&bytes, 0), data, size);
  return {Type::kPackedByteArray, &bytes};
}

std::string Variant::ToText() const {
  if (type() != Type::kStringName) Expect(Type::kString);
  String string;
  engine.get_variant_to_type_constructor(Type::kString)(&string, this);
  return Utf8Of(string);
}

std::string Variant::ToBytes() const {
  Expect(Type::kPackedByteArray);
  const auto size = static_cast<size_t>(Call("size").ToInt());
  if (size == 0) return {};
  ByteArray bytes;
  engine.get_variant_to_type_constructor(Type::kPackedByteArray)(&bytes, this);
  return {reinterpret_cast<const char*>(engine.packed_byte_array_operator_index_const(&bytes, 0)), size};
}

std::vector<Variant> Variant::ToItems() const {
  if (type() < Type::kArray || type() > Type::kPackedVector4Array) Expect(Type::kArray);
  std::vector<Variant> items(static_cast<size_t>(Call("size").ToInt()));
  bool is_valid = false;
  bool is_outside = false;
  for (int64_t i = 0; i < std::ssize(items); ++i)
    engine.variant_get_indexed(this, i, &items[i], &is_valid, &is_outside);
  return items;
}

uint64_t Variant::ToObjectId() const {
  Expect(Type::kObject);
  return engine.variant_get_object_instance_id(this);
}

std::vector<Variant> Variant::Keys() const {
  Expect(Type::kDictionary);
  return Call("keys").ToItems();
}

Variant Variant::Get(const Variant& key) const {
  Variant value(Unset{});
  bool is_valid = false;
  engine.variant_get_keyed(this, &key, &value, &is_valid);
  return value;
}

void Variant::Set(const Variant& key, const Variant& value) {
  bool is_valid = false;
  engine.variant_set_keyed(this, &key, &value, &is_valid);
}

void Variant::Expect(Type expected) const {
  if (type() != expected) throw std::invalid_argument("expected " + NameOf(expected) + ", and got " + NameOf(type()));
}

Variant Variant::Call(const char* method, const Variant* argument) const {
  const StringName name(method);
  const void* pointer = argument;
  // A copy of an array or a dictionary refers to the same items.
  Variant self = *this;
  Variant result(Unset{});
  CallError error;
  engine.variant_call(&self, &name, &pointer, argument != nullptr ? 1 : 0, &result, &error);
  return result;
}

}  // namespace posecast::godot
