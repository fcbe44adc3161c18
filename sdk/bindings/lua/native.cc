// The Lua module posecast.native, through which the modules in posecast/ call the C libraries.
//
// Lua's errors are long jumps, so nothing here has a destructor. A call that is refused returns nil, a message and a
// code.

#include <cstring>

#include <lua.hpp>

#include "posecast/c/client.h"
#include "posecast/c/world.h"

namespace {

// The name of the metatable of a Handle's userdata.
constexpr const char* kHandle = "posecast.handle";

// A world in this process or on a server. At most one pointer is set, and neither is once the world is closed.
struct Handle {
  posecast_world* local;
  posecast_control* remote;
};

// Calls the C function `name` for the handle's kind of world, such as posecast_world_step or posecast_control_step.
#define POSECAST_CALL(handle, name, ...)                                          \
  ((handle).local != nullptr ? posecast_world_##name((handle).local, __VA_ARGS__) \
                             : posecast_control_##name((handle).remote, __VA_ARGS__))

// Each Check function returns an argument of the current Lua call, or raises an error if it is invalid.
Handle& CheckHandle(lua_State* lua) {
  auto& handle = *static_cast<Handle*>(luaL_checkudata(lua, 1, kHandle));
  if (handle.local == nullptr && handle.remote == nullptr) luaL_error(lua, "this world is closed");
  return handle;
}

// Returns the string argument at `index`, or "" if it is nil.
const char* CheckText(lua_State* lua, int index) {
  size_t length = 0;
  const char* text = luaL_optlstring(lua, index, "", &length);
  luaL_argcheck(lua, std::strlen(text) == length, index, "it has a null character");
  return text;
}

// Reads seven arguments, starting at index `first`: a position and a quaternion. Missing numbers are 0.
posecast_placement CheckPlacement(lua_State* lua, int first) {
  posecast_placement placement{};
  for (double& number : placement.position) number = luaL_optnumber(lua, first++, 0);
  for (double& number : placement.rotation) number = luaL_optnumber(lua, first++, 0);
  return placement;
}

// Returns the length of the list at `index`, which is 0 if it is nil.
size_t CheckLength(lua_State* lua, int index) {
  if (lua_isnoneornil(lua, index)) return 0;
  luaL_checktype(lua, index, LUA_TTABLE);
  return lua_rawlen(lua, index);
}

// Copies the `count` items of the list at `index`, which must all have the Lua type `type`. The copy is a userdata that
// stays on the stack, so Lua frees it. `read` converts the item that is on top of the stack.
template <typename Item, typename Read>
const Item* CheckList(lua_State* lua, int index, size_t count, int type, Read read) {
  auto* items = static_cast<Item*>(lua_newuserdatauv(lua, count * sizeof(Item), 0));
  for (size_t i = 0; i < count; ++i) {
    if (lua_rawgeti(lua, index, static_cast<lua_Integer>(i) + 1) != type)
      luaL_error(lua, "each item of this list must be a %s", lua_typename(lua, type));
    items[i] = read();
    lua_pop(lua, 1);
  }
  return items;
}

// The Set and Fill functions add fields to the table on top of the stack.
void Set(lua_State* lua, const char* key, const char* text) {
  lua_pushstring(lua, text);
  lua_setfield(lua, -2, key);
}

void Set(lua_State* lua, const char* key, double number) {
  lua_pushnumber(lua, number);
  lua_setfield(lua, -2, key);
}

void SetInteger(lua_State* lua, const char* key, uint64_t number) {
  lua_pushinteger(lua, static_cast<lua_Integer>(number));
  lua_setfield(lua, -2, key);
}

// Sets the field `key` to a list of the three numbers at `vector`.
void SetVector(lua_State* lua, const char* key, const double* vector) {
  lua_createtable(lua, 3, 0);
  for (int axis = 0; axis < 3; ++axis) {
    lua_pushnumber(lua, vector[axis]);
    lua_rawseti(lua, -2, axis + 1);
  }
  lua_setfield(lua, -2, key);
}

template <typename Item>
const Item& ItemOf(const posecast_list& list, size_t index) {
  return *reinterpret_cast<const Item*>(static_cast<const char*>(list.items) + index * list.stride);
}

void Fill(lua_State* lua, const posecast_hit& hit) {
  SetInteger(lua, "character", hit.character);
  if (hit.parent != 0) SetInteger(lua, "parent", hit.parent);
  Set(lua, "joint", hit.joint);
  Set(lua, "hitbox", hit.hitbox);
  Set(lua, "group", hit.group);
  SetVector(lua, "point", hit.point);
  SetVector(lua, "normal", hit.normal);
  Set(lua, "distance", hit.distance);
  lua_newtable(lua);
  for (size_t i = 0; i < hit.windows.count; ++i) {
    lua_pushstring(lua, ItemOf<const char*>(hit.windows, i));
    lua_rawseti(lua, -2, static_cast<lua_Integer>(i) + 1);
  }
  lua_setfield(lua, -2, "windows");
  lua_newtable(lua);
  for (size_t i = 0; i < hit.states.count; ++i) {
    const auto& [machine, state] = ItemOf<posecast_active_state>(hit.states, i);
    Set(lua, machine, state);
  }
  lua_setfield(lua, -2, "states");
}

void Fill(lua_State* lua, const posecast_placement& placement) {
  Set(lua, "x", placement.position[0]);
  Set(lua, "y", placement.position[1]);
  Set(lua, "z", placement.position[2]);
}

void Fill(lua_State* lua, const posecast_event& event) {
  SetInteger(lua, "character", event.character);
  Set(lua, "name", event.name);
  Set(lua, "payload", event.payload);
  if (event.kind == POSECAST_GRAPH_EVENT) Set(lua, "source", event.source);
  Set(lua, "phase", event.phase == POSECAST_POINT ? "point" : (event.phase == POSECAST_BEGIN ? "begin" : "end"));
}

void Fill(lua_State* lua, const posecast_machine& machine) {
  Set(lua, "name", machine.name);
  Set(lua, "state", machine.state);
  Set(lua, "normalized_time", machine.normalized_time);
  Set(lua, "from", machine.transition_from);
  Set(lua, "progress", machine.transition_progress);
}

// Pushes an array that has a table for each item of `list`.
template <typename Item>
void NewList(lua_State* lua, const posecast_list& list) {
  lua_newtable(lua);
  for (size_t i = 0; i < list.count; ++i) {
    lua_newtable(lua);
    Fill(lua, ItemOf<Item>(list, i));
    lua_rawseti(lua, -2, static_cast<lua_Integer>(i) + 1);
  }
}

template <typename Item>
void SetList(lua_State* lua, const char* key, const posecast_list& list) {
  NewList<Item>(lua, list);
  lua_setfield(lua, -2, key);
}

void Fill(lua_State* lua, const posecast_hit_explanation& explanation) {
  SetInteger(lua, "reason", explanation.reason);
  Set(lua, "text", explanation.text);
  Set(lua, "gap", explanation.gap);
  Set(lua, "name", explanation.name);
  SetVector(lua, "point", explanation.point);
  if (explanation.hit == nullptr) return;
  lua_newtable(lua);
  Fill(lua, *explanation.hit);
  lua_setfield(lua, -2, "hit");
}

// The Push functions push a call's results, and return how many there are. This one pushes nil, a message and `code`.
int PushFailure(lua_State* lua, bool is_local, posecast_code code) {
  lua_pushnil(lua);
  lua_pushstring(lua, is_local ? posecast_world_error() : posecast_client_error());
  lua_pushinteger(lua, code);
  return 3;
}

// Pushes true if `code` is POSECAST_OK, and otherwise the failure.
int PushResult(lua_State* lua, const Handle& handle, posecast_code code) {
  if (code != POSECAST_OK) return PushFailure(lua, handle.local != nullptr, code);
  lua_pushboolean(lua, 1);
  return 1;
}

// Pushes a tick's report as a table, or the failure. If the Lua call's second argument, `lists_present`, is true, the
// table's `present` is the set of the characters that exist.
int PushResult(lua_State* lua, const Handle& handle, posecast_code code, const posecast_report* report) {
  const bool lists_present = lua_toboolean(lua, 2) != 0;
  if (code != POSECAST_OK) return PushResult(lua, handle, code);
  lua_newtable(lua);
  if (report == nullptr) return 1;
  SetInteger(lua, "tick", report->tick);
  SetList<posecast_event>(lua, "events", report->events);
  lua_newtable(lua);
  for (size_t i = 0; lists_present && i < report->movements.count; ++i) {
    lua_pushboolean(lua, 1);
    lua_rawseti(lua, -2, static_cast<lua_Integer>(ItemOf<posecast_movement>(report->movements, i).character));
  }
  lua_setfield(lua, -2, "present");
  return 1;
}

// Pushes a new userdata with an empty Handle, and returns the Handle.
Handle& NewHandle(lua_State* lua) {
  auto& handle = *static_cast<Handle*>(lua_newuserdatauv(lua, sizeof(Handle), 0)) = {};
  luaL_setmetatable(lua, kHandle);
  return handle;
}

// open(assets, tick_rate) makes a world in this process, and returns its handle.
int Open(lua_State* lua) {
  const char* assets = CheckText(lua, 1);
  const posecast_world_options options{.size = sizeof options, .tick_rate = luaL_optnumber(lua, 2, 0)};
  const posecast_code code = posecast_world_open(assets, &options, POSECAST_AXES_POSECAST, &NewHandle(lua).local);
  return code == POSECAST_OK ? 1 : PushFailure(lua, true, code);
}

// connect(address, world, tls, token, ca_file, server_name, certificate_file, key_file, retry_seconds, insecure)
// returns a handle to a server's world.
int Connect(lua_State* lua) {
  const char* address = CheckText(lua, 1);
  const char* world = CheckText(lua, 2);
  const posecast_credentials credentials{sizeof credentials, lua_toboolean(lua, 3), CheckText(lua, 4),
                                         CheckText(lua, 5),  CheckText(lua, 6),     CheckText(lua, 7),
                                         CheckText(lua, 8),  lua_toboolean(lua, 10)};
  const posecast_control_options options{
      .size = sizeof options, .retry_seconds = luaL_optnumber(lua, 9, 0), .credentials = &credentials};
  const posecast_code code = posecast_control_open(address, world, &options, &NewHandle(lua).remote);
  return code == POSECAST_OK ? 1 : PushFailure(lua, false, code);
}

// close(handle) frees the handle, unless it is closed already. It is also the handle's __gc.
int Close(lua_State* lua) {
  auto& handle = *static_cast<Handle*>(luaL_checkudata(lua, 1, kHandle));
  posecast_world_close(handle.local);
  posecast_control_close(handle.remote);
  handle = {};
  return 0;
}

// Returns the first argument's control handle, or raises an error if its world is not on a server.
posecast_control* CheckRemote(lua_State* lua) {
  luaL_argcheck(lua, CheckHandle(lua).remote != nullptr, 1, "this is only for a server's world");
  return CheckHandle(lua).remote;
}

// create(handle, stepped, tick_rate) creates the world on its server.
int Create(lua_State* lua) {
  const posecast_world_options options{sizeof options, lua_toboolean(lua, 2), luaL_optnumber(lua, 3, 0)};
  return PushResult(lua, CheckHandle(lua), posecast_control_create_world(CheckRemote(lua), &options));
}

// delete(handle) deletes the world from its server.
int Delete(lua_State* lua) {
  return PushResult(lua, CheckHandle(lua), posecast_control_delete_world(CheckRemote(lua)));
}

// spawn(handle, graph, variation, rig, scale, placement...) adds a character, and returns its id.
int Spawn(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const posecast_new_character character{.size = sizeof character,
                                         .graph = CheckText(lua, 2),
                                         .variation = CheckText(lua, 3),
                                         .rig = CheckText(lua, 4),
                                         .placement = CheckPlacement(lua, 6),
                                         .scale = luaL_optnumber(lua, 5, 1)};
  luaL_argcheck(lua, character.scale != 0, 5, "a scale must not be 0");
  uint64_t id = 0;
  const posecast_code code = POSECAST_CALL(handle, spawn, &character, &id);
  if (code != POSECAST_OK) return PushResult(lua, handle, code);
  lua_pushinteger(lua, static_cast<lua_Integer>(id));
  return 1;
}

// despawn(handle, character) removes a character on the next tick.
int Despawn(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const uint64_t id = luaL_checkinteger(lua, 2);
  return PushResult(lua, handle, POSECAST_CALL(handle, despawn, id));
}

// send(handle, character, kind, name, text, number, placement...) sends one posecast_command.
int Send(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const posecast_command command{sizeof command,
                                 static_cast<int32_t>(luaL_checkinteger(lua, 3)),
                                 static_cast<uint64_t>(luaL_checkinteger(lua, 2)),
                                 CheckText(lua, 4),
                                 CheckText(lua, 5),
                                 luaL_optnumber(lua, 6, 0),
                                 CheckPlacement(lua, 7)};
  return PushResult(lua, handle, POSECAST_CALL(handle, send, &command, 1, nullptr));
}

// get(handle, character) returns a table of the character's state: tick, graph, x, y, z, scale, is_face_up,
// machines and morphs.
int Get(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const uint64_t id = luaL_checkinteger(lua, 2);
  const posecast_state* state = nullptr;
  const posecast_code code = POSECAST_CALL(handle, get, id, &state);
  if (code != POSECAST_OK) return PushResult(lua, handle, code);
  lua_newtable(lua);
  SetInteger(lua, "tick", state->tick);
  Set(lua, "graph", state->graph);
  Fill(lua, state->placement);
  SetList<posecast_machine>(lua, "machines", state->machines);
  Set(lua, "scale", state->scale);
  lua_pushboolean(lua, state->is_face_up);
  lua_setfield(lua, -2, "is_face_up");
  lua_newtable(lua);
  for (size_t i = 0; i < state->morphs.count; ++i) {
    const auto& [name, weight] = ItemOf<posecast_named_number>(state->morphs, i);
    Set(lua, name, weight);
  }
  lua_setfield(lua, -2, "morphs");
  return 1;
}

// parameters(handle, graph) returns a table from each of the graph's parameter names to its type.
int Parameters(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const char* graph = CheckText(lua, 2);
  posecast_list list{};
  const posecast_code code = POSECAST_CALL(handle, parameters, graph, &list);
  if (code != POSECAST_OK) return PushResult(lua, handle, code);
  lua_newtable(lua);
  for (size_t i = 0; i < list.count; ++i) {
    const auto& parameter = ItemOf<posecast_parameter>(list, i);
    SetInteger(lua, parameter.name, parameter.type);
  }
  return 1;
}

// query(handle, name, request) runs a query of control.proto. The request and the result are JSON.
int Query(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const char* name = CheckText(lua, 2);
  const char* request = CheckText(lua, 3);
  const char* response = nullptr;
  const posecast_code code = POSECAST_CALL(handle, query, name, request, &response);
  if (code != POSECAST_OK) return PushResult(lua, handle, code);
  lua_pushstring(lua, response);
  return 1;
}

// find_hits(handle, shape, x, y, z, to_x, to_y, to_z, length, radius, seconds_ago, from_tick, to_tick, fraction,
// groups, ignored, hitbox_groups, skip_windows, blocked_by_obstacles, explain) returns a list of hits, and with
// `explain` their explanation too. The second vector is a ray's direction, or a capsule's end.
int FindHits(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const auto number = [lua](int index) { return luaL_optnumber(lua, index, 0); };
  const auto whole = [lua](int index) { return static_cast<uint64_t>(luaL_optinteger(lua, index, 0)); };
  const bool explains = lua_toboolean(lua, 20) != 0;
  luaL_argcheck(lua, whole(15) <= UINT32_MAX, 15, "the groups must fit 32 bits");
  posecast_hit_query query{.size = sizeof query,
                           .shape = static_cast<int32_t>(luaL_checkinteger(lua, 2)),
                           .origin = {number(3), number(4), number(5)},
                           .direction = {number(6), number(7), number(8)},
                           .length = number(9),
                           .radius = number(10),
                           .seconds_ago = number(11),
                           .moment = {whole(12), whole(13), number(14)},
                           .groups = static_cast<uint32_t>(whole(15)),
                           .has_groups = lua_isnoneornil(lua, 15) ? 0U : 1U,
                           .ignored_count = CheckLength(lua, 16),
                           .hitbox_group_count = CheckLength(lua, 17),
                           .end = {number(6), number(7), number(8)},
                           .skip_window_count = CheckLength(lua, 18),
                           .blocked_by_obstacles = lua_toboolean(lua, 19)};
  query.ignored = CheckList<uint64_t>(lua, 16, query.ignored_count, LUA_TNUMBER, [&] { return whole(-1); });
  // The strings stay alive, since their lists do.
  const auto text = [lua] { return CheckText(lua, -1); };
  query.hitbox_groups = CheckList<const char*>(lua, 17, query.hitbox_group_count, LUA_TSTRING, text);
  query.skip_windows = CheckList<const char*>(lua, 18, query.skip_window_count, LUA_TSTRING, text);
  posecast_list hits{};
  const posecast_hit_explanation* explanation = nullptr;
  const posecast_code code = explains ? POSECAST_CALL(handle, explain_hits, &query, &explanation)
                                      : POSECAST_CALL(handle, find_hits, &query, &hits);
  if (code != POSECAST_OK) return PushResult(lua, handle, code);
  NewList<posecast_hit>(lua, explains ? explanation->hits : hits);
  if (!explains) return 1;
  lua_newtable(lua);
  Fill(lua, *explanation);
  return 2;
}

// save_snapshot(handle, character) returns the bytes of a snapshot of the character, or with 0, of the world.
int SaveSnapshot(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const uint64_t id = luaL_checkinteger(lua, 2);
  posecast_bytes snapshot{};
  const posecast_code code = POSECAST_CALL(handle, save_snapshot, id, &snapshot);
  if (code != POSECAST_OK) return PushResult(lua, handle, code);
  lua_pushlstring(lua, static_cast<const char*>(snapshot.data), snapshot.size);
  return 1;
}

// load_snapshot(handle, character, bytes) restores the character, or with 0, the world.
int LoadSnapshot(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const uint64_t id = luaL_checkinteger(lua, 2);
  size_t size = 0;
  const char* bytes = luaL_checklstring(lua, 3, &size);
  return PushResult(lua, handle, POSECAST_CALL(handle, load_snapshot, id, bytes, size));
}

// step(handle, lists_present) runs one tick, and returns its report.
int Step(lua_State* lua) {
  const Handle& handle = CheckHandle(lua);
  const posecast_report* report = nullptr;
  const posecast_code code = POSECAST_CALL(handle, step, &report);
  return PushResult(lua, handle, code, report);
}

// next_report(handle, lists_present, wait_seconds) returns the next tick's report, or an empty table on a timeout.
int NextReport(lua_State* lua) {
  const posecast_report* report = nullptr;
  const posecast_code code = posecast_control_next_report(CheckRemote(lua), luaL_optnumber(lua, 3, 0), &report);
  return PushResult(lua, CheckHandle(lua), code, report);
}

// Registers `function` as the field `name` of the table on top of the stack.
void Add(lua_State* lua, const char* name, lua_CFunction function) {
  lua_pushcfunction(lua, function);
  lua_setfield(lua, -2, name);
}

}  // namespace

extern "C" int luaopen_posecast_native(lua_State* lua) {
  luaL_newmetatable(lua, kHandle);
  Add(lua, "__gc", Close);
  lua_newtable(lua);
  Add(lua, "open", Open);
  Add(lua, "connect", Connect);
  Add(lua, "close", Close);
  Add(lua, "create", Create);
  Add(lua, "delete", Delete);
  Add(lua, "spawn", Spawn);
  Add(lua, "despawn", Despawn);
  Add(lua, "send", Send);
  Add(lua, "get", Get);
  Add(lua, "parameters", Parameters);
  Add(lua, "query", Query);
  Add(lua, "find_hits", FindHits);
  Add(lua, "save_snapshot", SaveSnapshot);
  Add(lua, "load_snapshot", LoadSnapshot);
  Add(lua, "step", Step);
  Add(lua, "next_report", NextReport);
  return 1;
}
