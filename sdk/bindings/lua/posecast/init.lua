-- Posecast's worlds for Lua 5.4, in this process or on a server.
-- An entity is a character together with the id by which scripts name it.
local animation_of = require("posecast.animation")
local codes = require("posecast.codes")
local native = require("posecast.native")

local posecast = {}

-- Logs a warning, when a script sets a parameter that its graph lacks. Replace it to use your own log.
function posecast.warn(message)
  io.stderr:write(message, "\n")
end

-- Returns a native call's result, or raises its message if it failed.
local function need(result, message)
  if result == nil then error(message, 0) end
  return result
end

-- Returns `options`, or an empty table for nil. Raises an error for any other type.
local function options_of(options)
  if options ~= nil and type(options) ~= "table" then error("the options must be a table", 3) end
  return options or {}
end

local World = {}
World.__index = World

-- Wraps a native handle in a World. `entities` is keyed by entity id, `ids` maps each character to its entity id, and
-- `leaving` is the set of despawned characters that may still have events.
local function new_world(handle)
  local world = setmetatable({ handle = handle, entities = {}, ids = {}, leaving = {}, listeners = {} }, World)
  world.animation = animation_of(handle, world.entities, function(message) posecast.warn(message) end)
  return world
end

-- Opens a world in this process. `assets` is a folder, a pack, or one graph. Options: tick_rate.
function posecast.open(assets, options)
  return new_world(need(native.open(assets, options_of(options).tick_rate)))
end

-- Connects to a server's world, which need not exist yet.
-- Options: tls, token, ca_file, server_name, certificate_file, key_file, insecure, retry_seconds.
function posecast.connect(address, name, options)
  local given = options_of(options)
  return new_world(need(native.connect(address, name, given.tls, given.token, given.ca_file, given.server_name,
                                       given.certificate_file, given.key_file, given.retry_seconds, given.insecure)))
end

-- Makes the world on its server. Options: stepped, tick_rate.
function World:create(options)
  need(native.create(self.handle, options_of(options).stepped, options_of(options).tick_rate))
end

-- Deletes the world from its server.
function World:delete()
  need(native.delete(self.handle))
end

-- Frees the handle. A server's world goes on running.
function World:close()
  native.close(self.handle)
end
World.__close = World.close

-- Validates a position and a rotation, either of which may be nil, and returns them as seven numbers.
local function placement_of(position, rotation)
  local at, turn = position or { 0, 0, 0 }, rotation or { 0, 0, 0, 1 }
  if type(at) ~= "table" or #at ~= 3 or type(turn) ~= "table" or #turn ~= 4 then
    error("a position is a list of 3 numbers, and a rotation one of 4", 3)
  end
  return at[1], at[2], at[3], turn[1], turn[2], turn[3], turn[4]
end

-- Returns the character number of the entity `id`, or raises an error if there is no such entity.
local function character_of(world, id)
  if world.entities[id] == nil then error(("there is no entity %s"):format(id), 3) end
  return world.entities[id].character
end

-- Adds an entity, and returns its id: `options.id` if that is given, and otherwise its character's number.
-- Options: id, variation, rig, scale, position, rotation.
function World:spawn(graph, options)
  local given = options_of(options)
  if given.id ~= given.id then error("an id must not be NaN", 2) end
  if self.entities[given.id] ~= nil then error(("there is an entity %s already"):format(given.id), 2) end
  local character = need(native.spawn(self.handle, graph, given.variation, given.rig, given.scale,
                                      placement_of(given.position, given.rotation)))
  local id = given.id or character
  while given.id == nil and self.entities[id] ~= nil do id = id .. "+" end
  self.entities[id], self.ids[character] = { character = character, types = {} }, id
  return id
end

function World:despawn(id)
  local character = character_of(self, id)
  need(native.despawn(self.handle, character))
  self.entities[id], self.leaving[character] = nil, true
end

-- Moves or turns the entity. It keeps its position or its rotation if that is nil.
function World:place(id, position, rotation)
  local character = character_of(self, id)
  if position == nil and rotation == nil then return end
  need(native.send(self.handle, character, position and codes.PLACE or codes.SET_ROTATION, nil, nil, nil,
                   placement_of(position, rotation or { 0, 0, 0, 0 })))
end

-- Returns the entity's x, y and z, as of the last tick.
function World:position(id)
  local state = need(native.get(self.handle, character_of(self, id)))
  return state.x, state.y, state.z
end

-- Sets the entity's size, from 0.01 to 100, where 1 is that of its rig.
function World:set_scale(id, scale)
  need(native.send(self.handle, character_of(self, id), codes.SET_SCALE, nil, nil, scale))
end

-- Returns the entity's size, as of the last tick.
function World:scale(id)
  return need(native.get(self.handle, character_of(self, id))).scale
end

-- Shows a named part of the entity's mesh, or hides it if `visible` is false.
function World:show_part(id, part, visible)
  need(native.send(self.handle, character_of(self, id), codes.SHOW_PART, part, nil, visible == false and 0 or 1))
end

-- Returns a table of the weight of each of the entity's morph targets that is not at 0, as of the last tick.
function World:morphs(id)
  return need(native.get(self.handle, character_of(self, id))).morphs
end

-- Returns whether the entity's ragdoll lies on its back, or did when it was last limp.
function World:is_face_up(id)
  return need(native.get(self.handle, character_of(self, id))).is_face_up
end

-- Sends any Command of command.proto, as JSON.
function World:send(id, json)
  need(native.send(self.handle, character_of(self, id), codes.JSON, nil, json))
end

-- Answers any query of control.proto, such as "Explain". The request and the response are JSON.
function World:query(name, json)
  return need(native.query(self.handle, name, json or "{}"))
end

-- Returns the number of an entity's character, by which JSON commands and queries name it.
function World:character(id)
  return (character_of(self, id))
end

-- Raises an error unless `vector` is a list of three numbers. `what` names it in the message.
local function check_vector(vector, what)
  if type(vector) ~= "table" or #vector ~= 3 then error(("%s is a list of 3 numbers"):format(what), 3) end
end

-- The reasons why a query hit or missed, in the order of hit.proto.
local REASONS = { "hit", "missed", "nobody", "ignored", "groups", "hitbox_group", "window", "obstacle", "prop" }

-- Gives a hit the ids by which scripts name its character and that one's parent.
local function name_entities(world, hit)
  hit.entity_id, hit.parent_id, hit.parent = world.ids[hit.character], world.ids[hit.parent], nil
end

-- Runs a hit query of the kind `shape`, and returns its hits, and any explanation that the options ask for. `to` is a
-- ray's direction, or a capsule's end.
local function find_hits(world, shape, from, to, radius, given)
  local moment, ignored = given.moment or {}, {}
  if type(moment) ~= "table" or type(given.ignore or {}) ~= "table" then
    error("'moment' must be a table, and 'ignore' a list of ids", 2)
  end
  for index, id in ipairs(given.ignore or {}) do ignored[index] = character_of(world, id) end
  local hits, why = native.find_hits(world.handle, shape, from[1], from[2], from[3], to[1], to[2], to[3], given.length,
                                     radius, given.seconds_ago, moment.from_tick, moment.to_tick, moment.fraction,
                                     given.groups, ignored, given.hitbox_groups, given.skip_windows,
                                     given.blocked_by_obstacles, given.explain)
  for _, hit in ipairs(need(hits, why)) do name_entities(world, hit) end
  if why == nil then return hits end
  why.reason = REASONS[why.reason]
  if why.hit ~= nil then name_entities(world, why.hit) end
  return hits, why
end

-- Returns a list of what a ray hits, the nearest first. A hit has entity_id, character, joint, hitbox, group, point,
-- normal and distance; the windows that the entity had open then, and its machines' states; and if the entity is a
-- follower, the parent_id of the entity that it follows.
-- Options: length, radius, pierce, and those that overlap has too: seconds_ago, moment (a table of from_tick, to_tick
-- and fraction), ignore (a list of ids), groups (a bitmask), hitbox_groups and skip_windows (lists of names), and
-- blocked_by_obstacles. With the option explain, a second result says why the ray hit or missed: it has the reason,
-- text, hit, gap, name and point of a HitExplanation in hit.proto.
function World:raycast(origin, direction, options)
  local given = options_of(options)
  check_vector(origin, "an origin")
  check_vector(direction, "a direction")
  return find_hits(self, given.pierce and codes.PIERCING_RAY or codes.RAY, origin, direction, given.radius, given)
end

-- Returns a list of the hitboxes that touch a sphere, as raycast does. With the option `to`, the shape is the capsule
-- from `centre` to that point.
function World:overlap(centre, radius, options)
  local given = options_of(options)
  check_vector(centre, "a centre")
  check_vector(given.to or centre, "'to'")
  if type(radius) ~= "number" then error("a radius is a number", 2) end
  return find_hits(self, given.to and codes.CAPSULE or codes.OVERLAP, centre, given.to or centre, radius, given)
end

-- Returns a snapshot of the entity `id`, or without an id, of the whole world. It is a table whose `bytes` are those of
-- a snapshot file. A world's also has `entities`, which maps each entity's id to the number of its character.
function World:save(id)
  if id ~= nil then return { bytes = need(native.save_snapshot(self.handle, character_of(self, id))) } end
  local snapshot = { bytes = need(native.save_snapshot(self.handle, 0)), entities = {} }
  for each, entity in pairs(self.entities) do snapshot.entities[each] = entity.character end
  return snapshot
end

-- Restores the entity `id` to a snapshot of any entity. Without an id, it restores the whole world, whose entities
-- become those of the snapshot.
function World:restore(snapshot, id)
  if type(snapshot) ~= "table" or type(snapshot.bytes) ~= "string" or type(snapshot.entities or {}) ~= "table" then
    error("a snapshot is a table, as save returns it", 2)
  end
  for _, character in pairs(snapshot.entities or {}) do
    if math.type(character) ~= "integer" then error("a snapshot's entities must map ids to integers", 2) end
  end
  need(native.load_snapshot(self.handle, id ~= nil and character_of(self, id) or 0, snapshot.bytes))
  if id ~= nil then
    self.entities[id] = { character = self.entities[id].character, types = {} }
    return
  end
  -- An entity that has gone stays in `ids`, so that the ends of its windows can name it after a rollback.
  for each in pairs(self.entities) do self.entities[each] = nil end
  self.leaving = {}
  for each, character in pairs(snapshot.entities or {}) do
    self.entities[each], self.ids[character] = { character = character, types = {} }, each
  end
end

-- Adds a listener. It gets each event of the world's entities, with entity_id, state, name, phase and payload.
function World:on(channel, listener)
  if channel ~= "animation_event" or type(listener) ~= "function" then
    error('world:on takes "animation_event" and a function', 2)
  end
  table.insert(self.listeners, listener)
end

-- Converts a report's events to the form that listeners get, and appends them to `events`. This is done before any
-- listener runs, since a listener may change the states that the events name.
local function gather(world, report, events)
  for _, event in ipairs(#world.listeners > 0 and report.events or {}) do
    local id, source = world.ids[event.character], event.source or ""
    if id ~= nil then
      local state = source:match("^main/(.*)") or source:match("/([^/]*)$") or world.animation.state(id)
      table.insert(events, { entity_id = id, state = state, name = event.name, phase = event.phase,
                             payload = event.payload })
    end
  end
  -- An entity that was despawned keeps its id until it has gone, so that the ends of its windows can name it.
  for character in pairs(world.leaving) do
    if not report.present[character] then world.ids[character], world.leaving[character] = nil, nil end
  end
end

-- Calls each listener with each event. If one fails the others still run, and the first error is raised at the end.
local function notify(world, events)
  local failures = {}
  for _, event in ipairs(events) do
    for _, listener in ipairs(world.listeners) do
      local is_ok, why = pcall(listener, event)
      if not is_ok then table.insert(failures, { why }) end
    end
  end
  if #failures > 0 then error(failures[1][1], 0) end
end

-- Runs a tick, passes its events to the listeners, and returns its number.
function World:step()
  local report, events = need(native.step(self.handle, next(self.leaving) ~= nil)), {}
  gather(self, report, events)
  notify(self, events)
  return report.tick
end

-- Delivers to the listeners the events of all ticks since the last poll, for a server's world that runs on its own
-- clock. Waits up to `seconds` for a tick. Returns the last tick's number, or nil if there was none.
function World:poll(seconds)
  local reports, events, has_leavers = {}, {}, next(self.leaving) ~= nil
  local report, failure = native.next_report(self.handle, has_leavers, seconds)
  while report ~= nil and report.tick ~= nil do
    table.insert(reports, report)
    report, failure = native.next_report(self.handle, has_leavers, 0)
  end
  for _, each in ipairs(reports) do gather(self, each, events) end
  notify(self, events)
  -- A failure is raised only now, so that the events which came before it are not lost.
  need(report, failure)
  return (reports[#reports] or {}).tick
end

return posecast
