// Loads the Godot extension's DLL as Godot does, and calls its entry point. No Godot for Windows can be run here, so
// this shows only that the DLL finds the player beside it, starts, and asks for Godot's functions.
#include <stdbool.h>
#include <stdio.h>
#include <windows.h>

typedef void (*Function)(void);
typedef bool (*Start)(Function (*find)(const char*), void* library, void* initialization);

static void Nothing(void) {}

static Function Find(const char* name) {
  puts(name);
  return Nothing;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  HMODULE library = LoadLibraryExA(argv[1], NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (library == NULL) return 1;
  void* initialization[4];
  return ((Start)(Function)GetProcAddress(library, "posecast_godot_start"))(Find, NULL, initialization) ? 0 : 1;
}
