// Offers a C++ class to GDScript. The addon's scripts are the only callers, and they give users the typed interface.
#pragma once

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>

#include "engine/variant.h"
#include "posecast/c/common.h"

namespace posecast::godot {

// An error that one of Posecast's libraries has returned.
struct Refusal : std::runtime_error {
  Refusal(posecast_code refusal_code, const std::string& message) : std::runtime_error(message), code(refusal_code) {}

  posecast_code code;
};

// The base of a class that GDScript can call. A method takes Variants and returns one. If it throws, GDScript gets
// null, and can ask for the error.
class NativeObject {
 public:
  Variant GetErrorCode() const { return error_code_; }
  Variant GetErrorMessage() const { return error_message_.c_str(); }

 private:
  template <typename Class>
  friend class NativeClass;

  posecast_code error_code_ = POSECAST_OK;
  std::string error_message_;
};

// Registers a NativeObject as a subclass of RefCounted, under the name `Class::kName`.
template <typename Class>
class NativeClass {
 public:
  NativeClass() {
    const StringName parent("RefCounted");
    const ClassInfo info{.create_instance = Create, .free_instance = Free};
    engine.classdb_register_extension_class5(engine.library, &name_, &parent, &info);
    Add<&Class::GetErrorCode>("get_error_code");
    Add<&Class::GetErrorMessage>("get_error_message");
  }

  template <auto kMethod>
  NativeClass& Add(const char* method_name) {
    const StringName method(method_name);
    const StringName no_name("");
    Owned<Type::kString> no_hint;
    engine.string_new_with_utf8_chars_and_len2(&no_hint, "", 0);
    const PropertyInfo result{
        .name = &no_name, .class_name = &no_name, .hint_string = &no_hint, .usage = kNilIsVariant};
    const MethodInfo info{.name = &method, .call = Call<kMethod>, .result = &result};
    engine.classdb_register_extension_class_method(engine.library, &name_, &info);
    return *this;
  }

  static void Unregister() {
    const StringName name(Class::kName);
    engine.classdb_unregister_extension_class(engine.library, &name);
  }

 private:
  template <typename Owner, typename... Parameters>
  static auto IndicesOf(Variant (Owner::*)(Parameters...)) -> std::index_sequence_for<Parameters...>;
  template <typename Owner, typename... Parameters>
  static auto IndicesOf(Variant (Owner::*)(Parameters...) const) -> std::index_sequence_for<Parameters...>;

  static void* Create(void* /*data*/, bool notifies) {
    constexpr int64_t kPostinitialize = 0;
    const StringName parent("RefCounted");
    const StringName name(Class::kName);
    void* object = engine.classdb_construct_object2(&parent);
    engine.object_set_instance(object, &name, new Class);
    if (notifies) engine.Call(engine.notification, object, kPostinitialize, /*reversed=*/false);
    return object;
  }

  static void Free(void* /*data*/, void* instance) { delete static_cast<Class*>(instance); }

  template <auto kMethod>
  static void Call(void* /*data*/, void* instance, const void* const* arguments, int64_t count, void* result,
                   CallError* /*error*/) {
    Class& self = *static_cast<Class*>(instance);
    const auto invoke = [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      if (count != sizeof...(kIndex)) throw std::invalid_argument("the call has the wrong number of arguments");
      return (self.*kMethod)(*static_cast<const Variant*>(arguments[kIndex])...);
    };
    try {
      *static_cast<Variant*>(result) = invoke(decltype(IndicesOf(kMethod))());
    } catch (const Refusal& refusal) {
      self.error_code_ = refusal.code;
      self.error_message_ = refusal.what();
    } catch (const std::exception& error) {
      self.error_code_ = POSECAST_INVALID_ARGUMENT;
      self.error_message_ = error.what();
    }
  }

  StringName name_{Class::kName};
};

}  // namespace posecast::godot
