// Godot's Variant, which carries every value between GDScript and the extension.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/interface.h"

namespace posecast::godot {

// These have the layouts of Godot's own, in its usual build with single precision.
using Vector3 = std::array<float, 3>;
using Quaternion = std::array<float, 4>;  // The order is x, y, z, w.
struct Transform3d {
  std::array<Vector3, 3> rows;
  Vector3 origin;

  bool operator==(const Transform3d&) const = default;
};

// Owns one of Godot's values. A function that reads it throws std::invalid_argument if it has another type.
class Variant {
 public:
  using Entries = std::initializer_list<std::pair<Variant, Variant>>;

  Variant() { engine.variant_new_nil(this); }
  Variant(const Variant& other) { engine.variant_new_copy(this, &other); }
  Variant& operator=(Variant other) {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Variant() { engine.variant_destroy(this); }

  // NOLINTBEGIN(google-explicit-constructor): these let a result be written as a list of keys and values.
  template <std::same_as<bool> Bool>
  Variant(Bool value) : Variant(Type::kBool, &value) {}
  // An unsigned number keeps its bits, since Godot's integers are signed.
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Variant(Integer value) : Variant(Type::kInt, std::array{static_cast<int64_t>(value)}.data()) {}
  Variant(double value) : Variant(Type::kFloat, &value) {}
  Variant(const Vector3& value) : Variant(Type::kVector3, &value) {}
  Variant(const Transform3d& value) : Variant(Type::kTransform3d, &value) {}
  Variant(const char* text);
  // NOLINTEND(google-explicit-constructor)

  static Variant Array();
  static Variant Dictionary(Entries entries = {});
  static Variant Bytes(const void* data, size_t size);

  Type type() const { return engine.variant_get_type(this); }

  bool ToBool() const { return To<bool>(Type::kBool); }
  int64_t ToInt() const { return To<int64_t>(Type::kInt); }
  // An int is taken for a float too, as in GDScript.
  double ToFloat() const { return type() == Type::kInt ? static_cast<double>(ToInt()) : To<double>(Type::kFloat); }
  Vector3 ToVector3() const { return To<Vector3>(Type::kVector3); }
  Quaternion ToQuaternion() const { return To<Quaternion>(Type::kQuaternion); }
  Transform3d ToTransform() const { return To<Transform3d>(Type::kTransform3d); }
  // Returns the text of a String or a StringName, in UTF-8.
  std::string ToText() const;
  std::string ToBytes() const;
  // Returns the items of an Array or of any packed array.
  std::vector<Variant> ToItems() const;
  uint64_t ToObjectId() const;

  // These three are for a Dictionary. Get() returns nil for a key that it lacks.
  std::vector<Variant> Keys() const;
  Variant Get(const Variant& key) const;
  void Set(const Variant& key, const Variant& value);
  // Adds an item to the end of an Array.
  void Append(const Variant& item) { Call("append", &item); }

 private:
  struct Unset {};
  // Leaves the bytes for Godot to construct a value in.
  explicit Variant(Unset /*unset*/) {}
  Variant(Type type, const void* value) { engine.get_variant_from_type_constructor(type)(this, value); }

  static Variant Empty(Type type);
  void Expect(Type expected) const;
  Variant Call(const char* method, const Variant* argument = nullptr) const;

  template <typename Value>
  Value To(Type expected) const {
    Expect(expected);
    Value value{};
    engine.get_variant_to_type_constructor(expected)(&value, this);
    return value;
  }

  std::array<uint64_t, 3> bytes_{};
};

}  // namespace posecast::godot
