// Loads libraries by path, on Linux and on Windows.
#ifndef POSECAST_TESTS_LOADING_H
#define POSECAST_TESTS_LOADING_H

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

static inline void require(int holds, const char* problem, const char* subject) {
  if (holds) return;
  fprintf(stderr, "%s: %s\n", problem, subject);
  exit(1);
}

typedef void (*any_function)(void);

#ifdef _WIN32
static inline void* open_library(const char* path, int is_global) { return (void)is_global, LoadLibraryA(path); }
static inline any_function find_function(void* library, const char* name) {
  return (any_function)GetProcAddress(library, name);
}
static inline void close_library(void* library) { FreeLibrary(library); }
static inline int is_loaded(const char* path) { return GetModuleHandleA(path) != NULL; }
#else
static inline void* open_library(const char* path, int is_global) {
  void* library = dlopen(path, RTLD_NOW | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));
  require(library != NULL, "cannot load", dlerror());
  return library;
}
static inline any_function find_function(void* library, const char* name) { return (any_function)dlsym(library, name); }
static inline void close_library(void* library) { dlclose(library); }
static inline int is_loaded(const char* path) { return dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL; }
#endif

#endif
