local posecast = require("posecast")

local function same(got, wanted)
  local is_near = math.type(got) and math.type(wanted) and math.abs(got - wanted) < 1e-6
  if got ~= wanted and not is_near then error(("got %s, not %s"):format(got, wanted), 2) end
end

local function fails(part, call, ...)
  local is_ok, message = pcall(call, ...)
  if is_ok or not message:find(part, 1, true) then error(("got %s, not an error with %s"):format(message, part), 2) end
end

local function step(world, ticks)
  for _ = 1, ticks do world:step() end
end

local tests = {}

function tests.any_query_can_be_asked_by_name(world, _, id)
  world:send(id, '{"place": {"position": [1, 2, 3], "teleport": true}}')
  world:step()
  local response = world:query("GetCharacter", ('{"character": %d}'):format(world:character(id)))
  same(response:match('"position":(%b[])'), "[1.0,2.0,3.0]")
  fails("did you mean 'HashState'", world.query, world, "HashStat")
end

function tests.an_entity_has_a_scale_parts_and_morph_weights(world, Animation)
  local id = world:spawn("probe_wink", { scale = 2 })
  world:step()
  same(world:scale(id), 2)
  world:set_scale(id, 0.5)
  world:show_part(id, "mannequin", false)
  Animation.set_number(id, "blink", 0.25)
  world:step()
  same(world:scale(id), 0.5)
  same(world:morphs(id).blink, 0.25)
  fails("no part 'cape'", world.show_part, world, id, "cape")
  fails("no morph target 'blink'", world.spawn, world, "probe_wink", { rig = "mannequin" })
end

function tests.numbers_drive_fades_and_events_name_their_entity_and_state(world, Animation, id)
  local heard = {}
  world:on("animation_event", function(event) heard[#heard + 1] = event.entity_id .. event.state .. event.name end)
  same(Animation.transition(id).active, false)
  same(Animation.set_number(id, "speed", 2), true)
  step(world, 2)
  local fade = Animation.transition(id)
  same(fade.from .. fade.to, "idlerun")
  same(fade.progress, 0.25)
  same(fade.active, true)
  step(world, 4)
  same(Animation.normalized_time(id), 0.5)
  same(table.concat(heard), "herorunfootstep")
end

function tests.triggers_and_bools_go_by_their_old_names(world, Animation, id)
  same(Animation.trigger(id, "slam"), true)
  step(world, 2)
  same(Animation.state(id), "slam")
  same(Animation.set_bool(id, "is-grounded", true), true)
  step(world, 1)
  same(Animation.state(id), "idle")
  same(Animation.set_number(id, "is-grounded", 0), true)
  same(Animation.set_number(id, "slam", 6), true)
  step(world, 1)
  same(Animation.state(id), "idle")
  Animation.play(id, "slam")
  step(world, 1)
  same(Animation.state(id), "run")
end

function tests.reads_see_a_play_at_once(world, Animation, id)
  step(world, 3)
  same(Animation.play(id, "run"), true)
  same(Animation.state(id), "run")
  same(Animation.normalized_time(id), 0)
  same(Animation.play(id, "nowhere"), false)
  same(Animation.state(id), "run")
  same(Animation.set_speed(id, 2), true)
  step(world, 2)
  same(Animation.normalized_time(id), 0.4)
end

function tests.root_motion_and_layers_can_be_switched(world, Animation, id)
  Animation.play(id, "run")
  step(world, 1)
  same(select(3, world:position(id)), 0.3)
  same(Animation.set_root_motion(id, false), true)
  step(world, 1)
  same(select(3, world:position(id)), 0.3)
  same(Animation.set_layer_weight(id, "upper", 1.5), true)
  same(Animation.set_layer_weight(id, "lower", 1), false)
end

function tests.a_name_that_is_not_used_is_true_and_warns_once(_, Animation, id)
  local warnings = 0
  posecast.warn = function() warnings = warnings + 1 end
  same(Animation.set_number(id, "mana", 1), true)
  same(Animation.set_bool(id, "mana", true), true)
  same(Animation.trigger(id, "speed"), true)
  same(Animation.set_bool(id, "is_grounded", true), true)
  same(warnings, 3)
end

function tests.an_entity_without_a_machine_gives_defaults(world, Animation, id)
  world:despawn(id)
  same(Animation.set_number(id, "speed", 1), false)
  same(Animation.trigger("nobody", "slam"), false)
  same(Animation.play(nil, "run"), false)
  same(Animation.set_speed(id, 1), false)
  same(Animation.state(id), "")
  same(Animation.normalized_time(id), 0)
  same(Animation.transition(id).active, false)
end

function tests.a_window_ends_after_a_despawn_though_a_listener_fails(world, Animation)
  local heard, id = {}, world:spawn("probe", { id = "guard" })
  Animation.play(id, "march")
  step(world, 4)
  world:on("animation_event", function() error("oops") end)
  world:on("animation_event", function(event) heard[#heard + 1] = event.entity_id .. " " .. event.phase end)
  fails("oops", world.step, world)
  world:despawn(id)
  fails("oops", world.step, world)
  same(table.concat(heard, ", "), "guard begin, guard end")
  same(next(world.leaving), nil)
end

function tests.a_place_with_only_a_rotation_does_not_move(world, _, id)
  world:place(id, { 5, 0, 7 })
  world:place(id, nil, { 0, 1, 0, 0 })
  world:step()
  same(table.concat({ world:position(id) }, " "), "5.0 0.0 7.0")
end

-- Adds two probes, each of which is a ball of radius 0.5 whose centre is 1 above its position.
local function spawn_balls(world)
  world:spawn("probe", { id = "near", position = { 10, 0, 0 } })
  world:spawn("probe", { id = "far", position = { 10, 0, 3 } })
  world:step()
end

local function ids_of(hits)
  local ids = {}
  for index, hit in ipairs(hits) do ids[index] = hit.entity_id end
  return table.concat(ids, " ")
end

function tests.a_ray_names_the_entities_that_it_hits(world)
  spawn_balls(world)
  local function cast(options) return world:raycast({ 10, 1, -2 }, { 0, 0, 1 }, options) end
  local hit = cast()[1]
  same(hit.entity_id .. hit.joint .. hit.hitbox .. hit.group, "nearrootballbody")
  same(hit.distance, 1.5)
  same(hit.point[3], -0.5)
  same(hit.normal[3], -1)
  same(hit.parent_id, nil)
  same(cast({ radius = 0.25 })[1].distance, 1.25)
  same(ids_of(cast({ pierce = true })), "near far")
  same(ids_of(cast({ pierce = true, length = 2 })), "near")
  same(ids_of(cast({ ignore = { "hero", "near" } })), "far")
  same(ids_of(cast({ groups = 0 })), "")
  same(ids_of(cast({ groups = 1, hitbox_groups = { "body" } })), "near")
  same(ids_of(cast({ hitbox_groups = { "head" } })), "")

  world:send("near", '{"place": {"position": [20, 0, 0], "teleport": true}}')
  local tick = world:step()
  same(ids_of(cast()), "far")
  same(ids_of(cast({ seconds_ago = 0.1 })), "near")
  same(ids_of(cast({ moment = { from_tick = tick - 1, to_tick = tick - 1 } })), "near")
end

function tests.a_ray_says_what_its_victim_was_doing_and_why_it_missed(world, Animation)
  spawn_balls(world)
  Animation.play("far", "march")
  for _ = 1, 4 do world:step() end
  local function cast(y, options) return world:raycast({ 10, y, 20 }, { 0, 0, -1 }, options) end
  local hit = cast(1)[1]
  same(hit.windows[1] .. hit.states.main, "guardmarch")
  same(ids_of(cast(1, { skip_windows = { "guard" }, blocked_by_obstacles = true })), "near")
  local hits, why = cast(1, { skip_windows = { "guard" }, length = 18, explain = true })
  same(#hits .. why.reason .. why.name .. why.hit.entity_id, "0windowguardfar")
  same(("%.3f"):format(select(2, cast(1.75, { explain = true })).gap), "0.250")
  same(world:is_face_up("far"), false)
end

function tests.an_overlap_is_a_sphere_or_a_capsule(world)
  spawn_balls(world)
  same(ids_of(world:overlap({ 10, 1, -1 }, 0.4)), "")
  same(ids_of(world:overlap({ 10, 1, -1 }, 0.6)), "near")
  same(ids_of(world:overlap({ 10, 1, 1 }, 0.1, { to = { 10, 1, 2.5 } })), "far")
  world:send("far", ('{"follow": {"parent": %d, "socket": "badge"}}'):format(world:character("near")))
  world:step()
  same(world:overlap({ 11, 3, 3 }, 0.1)[1].parent_id, "near")
end

function tests.a_worlds_snapshot_brings_back_its_entities(world, Animation, id)
  local snapshot = world:save()
  world:despawn(id)
  world:spawn("probe", { id = "late" })
  step(world, 2)
  world:restore(snapshot)
  same(Animation.state("late"), "")
  fails("no entity late", world.position, world, "late")
  same(Animation.set_number(id, "speed", 2), true)
  same(world:step(), 2)
  same(Animation.state(id), "run")
  same(world:spawn("probe", { id = "late" }), "late")
end

function tests.an_entitys_snapshot_fits_another(world, Animation, id)
  Animation.play(id, "run")
  local twin = world:spawn("demi", { id = "twin" })
  step(world, 3)
  Animation.play(twin, "slam")
  world:restore(world:save(id), twin)
  same(Animation.state(twin), "run")
  same(Animation.normalized_time(twin), 0.3)
end

function tests.bad_queries_and_snapshots_are_errors(world, Animation, id)
  local at, up = { 0, 0, 0 }, { 0, 1, 0 }
  fails("3 numbers", world.raycast, world, at)
  fails("a radius is a number", world.overlap, world, at)
  fails("no entity nobody", world.raycast, world, at, up, { ignore = { "nobody" } })
  fails("a list of ids", world.raycast, world, at, up, { ignore = id })
  fails("must be a string", world.raycast, world, at, up, { hitbox_groups = { 1 } })
  fails("32 bits", world.raycast, world, at, up, { groups = -1 })
  fails("direction", world.raycast, world, at, at)
  fails("as save returns it", world.restore, world, "bytes")
  fails("snapshot", world.restore, world, { bytes = "junk" })
  same(Animation.state(id), "idle")
end

function tests.bad_arguments_are_errors(world, Animation, id)
  fails("the value must be a number", Animation.set_number, id, "speed", "fast")
  fails("the name must be a string", Animation.trigger, id)
  fails("null character", Animation.play, id, "r\0n")
  fails("no graph", world.spawn, world, "nothing")
  fails("already", world.spawn, world, "demi", { id = id })
  fails("number expected", world.place, world, id, { "here", 0, 0 })
  fails("3 numbers", world.place, world, id, { x = 1, y = 2, z = 3 })
  fails("table", world.spawn, world, "demi", "other")
  fails("expected a key in double quotes", world.send, world, id, "{")
  fails("posecast.handle expected", require("posecast.native").step, io.stdout)
  same(Animation.set_number(id, "speed", 0 / 0), false)
  world:close()
  fails("closed", Animation.state, id)
end

for name, test in pairs(tests) do
  local remote = posecast.connect(os.getenv("ADDRESS"), name)
  remote:create({ stepped = true, tick_rate = 10 })
  for _, world in ipairs({ posecast.open(os.getenv("ASSETS"), { tick_rate = 10 }), remote }) do
    local id = world:spawn("demi", { id = "hero" })
    world:step()
    test(world, world.animation, id)
  end
end

fails("no such folder", posecast.open, "no such folder")

local clocked <close> = posecast.connect(os.getenv("ADDRESS"), "clocked")
clocked:create()
local runner, heard = clocked:spawn("demi"), nil
clocked:on("animation_event", function(event) heard = event end)
clocked.animation.play(runner, "run")
same(clocked.animation.state(runner), "run")
while heard == nil do assert(clocked:poll(30)) end
same(heard.entity_id, runner)
