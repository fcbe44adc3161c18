-- Drives a character on a server through the animation API of the game engine DemiEngine.
--
--   export LUA_PATH='build/lua/?.lua;build/lua/?/init.lua' LUA_CPATH='build/lua/?.so'
--   lua5.4 client_samples/lua/roll.lua [ADDRESS]
for _, argument in ipairs(arg) do
  if argument:sub(1, 1) == "-" then
    local wants_help = argument == "--help" or argument == "-h"
    local output = wants_help and io.stdout or io.stderr
    output:write("usage: roll.lua [ADDRESS]\n")
    os.exit(wants_help and 0 or 2)
  end
end

local posecast = require("posecast")

local world <close> = posecast.connect(arg[1] or "127.0.0.1:7420", "lua")
world:create({ stepped = true })
local Animation = world.animation

local hero = world:spawn("mannequin", { id = "hero" })
world:on("animation_event", function(event)
  print(("%s: %s %s, in state %s"):format(event.entity_id, event.name, event.phase, event.state))
end)

Animation.set_number(hero, "forward", 2.5)
for _ = 1, 20 do world:step() end

Animation.trigger(hero, "roll")
repeat world:step() until Animation.normalized_time(hero) > 0.5 and Animation.state(hero) == "roll"
print("halfway through its " .. Animation.state(hero))
world:delete()
