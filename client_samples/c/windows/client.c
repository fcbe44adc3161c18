// A Windows client that needs only posecast_player.dll beside it. It follows a world for five seconds over Windows' own
// WebSocket, and prints events and where each character is.
//
//   client.exe [PORT [WORLD]]
//
// The server needs `--websocket 127.0.0.1:7422`. docs/platforms.md says how to build this.

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>
#include <winhttp.h>

#include "posecast/c/player.h"

static posecast_player* player;
static INTERNET_PORT port = 7422;
static wchar_t path[256];  // A proxy finds the world's server from this.
static HANDLE quit;        // An event that tells the network's thread to end.

// Ends the program with the library's message if a call has failed.
static void require_ok(posecast_code code) {
  if (code == POSECAST_OK) return;
  fprintf(stderr, "%s\n", posecast_player_error());
  exit(1);
}

// Both threads give the player the time, so that it knows when each message arrived.
static void tell_time(void) {
  LARGE_INTEGER count, rate;
  QueryPerformanceCounter(&count);
  QueryPerformanceFrequency(&rate);
  require_ok(posecast_player_set_time(player, (double)count.QuadPart / (double)rate.QuadPart));
}

// Returns a WebSocket to the server, or null. For a server on another machine, pass WINHTTP_FLAG_SECURE.
static HINTERNET open_socket(HINTERNET server) {
  HINTERNET request = WinHttpOpenRequest(server, L"GET", path, NULL, NULL, NULL, 0);
  HINTERNET socket = NULL;
  if (WinHttpSetOption(request, WINHTTP_OPTION_UPGRADE_TO_WEB_SOCKET, NULL, 0) &&
      WinHttpSendRequest(request, NULL, 0, NULL, 0, 0, 0) && WinHttpReceiveResponse(request, NULL))
    socket = WinHttpWebSocketCompleteUpgrade(request, 0);
  WinHttpCloseHandle(request);
  return socket;
}

// Sends all that the player has to say, and then waits for one message. Returns false if the connection has closed.
static BOOL exchange(HINTERNET socket) {
  posecast_bytes out;
  while (posecast_player_take_message(player, &out) == POSECAST_OK && out.size > 0) {
    if (WinHttpWebSocketSend(socket, WINHTTP_WEB_SOCKET_BINARY_MESSAGE_BUFFER_TYPE, (void*)out.data, (DWORD)out.size))
      return FALSE;
  }

  enum { PIECE = 65536 };
  char* message = NULL;
  size_t size = 0;
  WINHTTP_WEB_SOCKET_BUFFER_TYPE type = WINHTTP_WEB_SOCKET_BINARY_FRAGMENT_BUFFER_TYPE;
  for (DWORD read = 0; type == WINHTTP_WEB_SOCKET_BINARY_FRAGMENT_BUFFER_TYPE; size += read) {
    message = realloc(message, size + PIECE);
    if (message == NULL) abort();
    if (WinHttpWebSocketReceive(socket, message + size, PIECE, &read, &type)) break;
  }
  const BOOL is_whole = type == WINHTTP_WEB_SOCKET_BINARY_MESSAGE_BUFFER_TYPE;
  tell_time();
  if (is_whole) posecast_player_receive(player, message, size);
  free(message);
  return is_whole;
}

// Keeps the connection as the player asks. WinHTTP's calls block, so this has a thread of its own.
static DWORD WINAPI run_network(void* session) {
  HINTERNET server = WinHttpConnect(session, L"127.0.0.1", port, 0);
  HINTERNET socket = NULL;
  while (WaitForSingleObject(quit, socket != NULL ? 0 : 10) == WAIT_TIMEOUT) {
    int32_t action = POSECAST_NO_ACTION;
    tell_time();
    require_ok(posecast_player_poll(player, &action));
    if (action == POSECAST_CONNECT) {
      socket = open_socket(server);
      if (socket == NULL) posecast_player_disconnected(player, "cannot connect to the server");
    } else if (socket != NULL && (action == POSECAST_CLOSE || !exchange(socket))) {
      WinHttpCloseHandle(socket);
      socket = NULL;
      if (action != POSECAST_CLOSE) posecast_player_disconnected(player, NULL);
    }
  }
  if (socket != NULL) WinHttpCloseHandle(socket);
  WinHttpCloseHandle(server);
  return 0;
}

// Advances by one frame, and prints the scene. A renderer would upload the poses' matrices instead.
static void draw(double seconds, BOOL prints_characters) {
  const posecast_scene* scene = NULL;
  tell_time();
  require_ok(posecast_player_advance(player, seconds, &scene));
  require_ok(posecast_player_status(player));
  for (size_t i = 0; i < scene->events.count; ++i)
    printf("event %s\n", POSECAST_ITEM(posecast_event, scene->events, i)->name);
  for (size_t i = 0; prints_characters && i < scene->characters.count; ++i) {
    const posecast_character* character = POSECAST_ITEM(posecast_character, scene->characters, i);
    const posecast_pose* pose = NULL;
    require_ok(posecast_player_pose(player, character->id, &pose));
    printf("character %d is at %.2f %.2f, with %d joints\n", (int)character->id, character->placement.position[0],
           character->placement.position[2], (int)pose->joint_count);
  }
}

int main(int argc, char** argv) {
  if (argc > 1) port = (INTERNET_PORT)atoi(argv[1]);
  if (port == 0) {
    fprintf(stderr, "usage: client.exe [PORT [WORLD]]\n");
    return 2;
  }
  const char* world = argc > 2 ? argv[2] : "arena";
  swprintf(path, sizeof path / sizeof *path, L"/worlds/%hs", world);
  require_ok(posecast_player_open(world, NULL, &player));
  HINTERNET session = WinHttpOpen(L"Posecast sample", WINHTTP_ACCESS_TYPE_NO_PROXY, NULL, NULL, 0);
  quit = CreateEventW(NULL, TRUE, FALSE, NULL);
  HANDLE network = CreateThread(NULL, 0, run_network, session, 0, NULL);

  ULONGLONG then = GetTickCount64();
  for (int frame = 1; frame <= 250; ++frame) {
    Sleep(20);
    const ULONGLONG now = GetTickCount64();
    draw((double)(now - then) / 1000, frame % 50 == 0);
    then = now;
  }

  SetEvent(quit);
  WaitForSingleObject(network, INFINITE);
  WinHttpCloseHandle(session);
  posecast_player_close(player);
  return 0;
}
