-- Implements demi.animation, the animation API of the game engine DemiEngine, on one Posecast world.
-- An entity is a character together with the id by which scripts name it.
local codes = require("posecast.codes")
local native = require("posecast.native")

-- Raises an error unless `value` has the Lua type `kind`. `what` names the argument in the message.
local function check(value, kind, what)
  if type(value) ~= kind then error(("the %s must be a %s, not %s"):format(what, kind, type(value)), 3) end
end

-- Returns a native call's result. If the world refused the call, it returns false and why. If the world could not be
-- reached, it raises an error.
local function outcome(result, message, code)
  if result then return result end
  if code == codes.NOT_FOUND or code == codes.INVALID_ARGUMENT or code == codes.FAILED_PRECONDITION then
    return false, message
  end
  error(message, 0)
end

-- The command that sets each type of parameter. Any other type is sent a float, which the world may refuse.
local SETTERS = { [codes.BOOL] = codes.SET_BOOL, [codes.INT] = codes.SET_INT, [codes.TRIGGER] = codes.SET_TRIGGER }

-- Words of Posecast's expression language, which a parameter cannot be called.
local RESERVED = { ["true"] = true, ["false"] = true, finished = true, progress = true, state_time = true }

-- Returns the name that `posecast convert` gives to the parameter `name`, or nil if it keeps its name. A parameter is
-- renamed if its name is not an identifier, is reserved, or `is_taken` by another parameter.
local function renamed(name, is_taken)
  local plain = name:gsub("[^%w\128-\255]", "_"):gsub("^%d", "_%0")
  return (plain ~= name or is_taken or RESERVED[name]) and plain .. "_" or nil
end

-- Returns the table of calls for one world. `entities` maps each entity's id to its `character`, the `types` of its
-- parameters, and the state that it has last `played`.
return function(handle, entities, warn)
  local Animation = {}
  local has_warned = {}

  -- Sends a command of type `kind` to the entity `id`. Returns false if there is no such entity or the world refuses.
  local function send(id, kind, name, text, number)
    if entities[id] == nil then return false end
    return outcome(native.send(handle, entities[id].character, kind, name, text, number))
  end

  -- Returns the state of the entity `id` as of the last tick, or false if there is none.
  local function get(id)
    return entities[id] ~= nil and outcome(native.get(handle, entities[id].character))
  end

  -- Returns the graph's name for a script's parameter, and the command that sets it. In DemiEngine a bool is a number,
  -- and a trigger may have the same name as a number.
  local function find(types, name, is_trigger)
    for _, own in ipairs({ name, renamed(name, types[name] ~= nil) }) do
      if types[own] ~= nil and is_trigger == (types[own] == codes.TRIGGER) then
        return own, SETTERS[types[own]] or codes.SET_FLOAT
      end
    end
  end

  -- Sets a parameter of the entity `id`. If the graph has no such parameter, it warns once and still returns true.
  local function set(id, name, value, is_trigger)
    local entity = entities[id]
    if entity == nil then return false end
    local own, kind = find(entity.types, name, is_trigger)
    if own ~= nil and send(id, kind, own, nil, value) then return true end

    -- The entity's graph has not been seen yet, or may have changed, so its parameters are fetched again.
    local state = get(id)
    if not state then return false end
    entity.types = outcome(native.parameters(handle, state.graph)) or {}
    own, kind = find(entity.types, name, is_trigger)
    if own ~= nil then return send(id, kind, own, nil, value) end
    if not has_warned[name] then warn(("posecast: the graph does not use %q, which does nothing"):format(name)) end
    has_warned[name] = true
    return true
  end

  -- Returns the entity's state machine called "main", or else its first. A `play` that has not applied yet is shown as
  -- if it had.
  local function machine_of(id)
    local state = get(id)
    if not state then return nil end
    local played = entities[id].played
    local machine = state.machines[1]
    for _, each in ipairs(state.machines) do
      if each.name == "main" then machine = each end
    end
    if played == nil or state.tick > played.tick then return machine end
    return { name = machine and machine.name, state = played.state, normalized_time = 0, from = "" }
  end

  function Animation.set_number(id, name, value)
    check(name, "string", "name")
    check(value, "number", "value")
    return set(id, name, value, false)
  end

  function Animation.set_bool(id, name, value)
    check(name, "string", "name")
    check(value, "boolean", "value")
    return set(id, name, value and 1 or 0, false)
  end

  function Animation.trigger(id, name)
    check(name, "string", "name")
    return set(id, name, 1, true)
  end

  function Animation.play(id, state)
    check(state, "string", "state")
    local is_sent, message = send(id, codes.PLAY, (machine_of(id) or {}).name, state)
    if not is_sent then return false, message end
    entities[id].played = { state = state, tick = (get(id) or { tick = 0 }).tick }
    return true
  end

  function Animation.state(id)
    return (machine_of(id) or { state = "" }).state
  end

  function Animation.set_speed(id, rate)
    check(rate, "number", "rate")
    return send(id, codes.SET_RATE, nil, nil, math.max(rate, 0))
  end

  function Animation.normalized_time(id)
    return (machine_of(id) or { normalized_time = 0 }).normalized_time
  end

  function Animation.transition(id)
    local machine = machine_of(id)
    if machine == nil or machine.from == "" then return { from = "", to = "", progress = 0, active = false } end
    return { from = machine.from, to = machine.state, progress = machine.progress, active = true }
  end

  function Animation.set_layer_weight(id, layer, weight)
    check(layer, "string", "layer")
    check(weight, "number", "weight")
    return send(id, codes.SET_LAYER_WEIGHT, layer, nil, math.min(math.max(weight, 0), 1))
  end

  function Animation.set_root_motion(id, on)
    check(on, "boolean", "switch")
    return send(id, codes.APPLY_ROOT_MOTION, nil, nil, on and 1 or 0)
  end

  return Animation
end
