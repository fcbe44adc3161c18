#include "calls/shared_library.h"

#ifdef _WIN32
#include <windows.h>

#include <filesystem>

extern "C" IMAGE_DOS_HEADER __ImageBase;  // The linker puts this at the start of the extension's own module.
#else
#include <dlfcn.h>
#endif

#include "engine/native_class.h"

namespace posecast::godot {

SharedLibrary::SharedLibrary(const std::string& name) {
#ifdef _WIN32
  std::wstring own_path(UNICODE_STRING_MAX_CHARS, L'\0');
  own_path.resize(GetModuleFileNameW(reinterpret_cast<HMODULE>(&__ImageBase), own_path.data(), own_path.size()));
  handle_ = LoadLibraryW(std::filesystem::path(own_path).replace_filename(name + ".dll").c_str());
  const std::string why = handle_ != nullptr ? "" : name + ".dll: Windows error " + std::to_string(GetLastError());
#else
  // The extension's run path is its own folder.
  handle_ = dlopen(("lib" + name + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  const std::string why = handle_ != nullptr ? "" : dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is per thread.
#endif
  if (handle_ == nullptr)
    throw Refusal(POSECAST_FAILED_PRECONDITION, "a library that must be beside the addon's own did not load: " + why);
}

void* SharedLibrary::FindAddress(const std::string& name) const {
#ifdef _WIN32
  void* address = reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name.c_str()));
#else
  void* address = dlsym(handle_, name.c_str());
#endif
  if (address == nullptr)
    throw Refusal(POSECAST_FAILED_PRECONDITION, "the addon's libraries are of different releases: one lacks " + name);
  return address;
}

}  // namespace posecast::godot
