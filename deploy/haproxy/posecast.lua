-- Does what HAProxy's configuration cannot: takes up a renewed certificate, chooses between the two ways to find a
-- shard, and writes the metrics. This script reads the same environment as haproxy.cfg.

-- HAProxy knows a certificate by its path, exactly as the bind line spells it.
local certificate_path = os.getenv("POSECAST_CREDENTIALS") .. "/server.pem"

-- Returns the file's contents, or nil if it cannot be opened.
local function read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("a")
  file:close()
  return text
end

-- Returns the bytes of the first PEM block whose label ends in `label`.
local function decode_pem(text, label)
  local digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
  local block = text:match("BEGIN [%u ]*" .. label .. "%-+([^-]+)%-+END") or error("it has no whole " .. label, 0)
  local bytes, bits, count = {}, 0, 0
  for digit in block:gmatch("[%w+/]") do
    bits, count = bits << 6 | digits:find(digit, 1, true) - 1, count + 6
    if count >= 8 then
      count = count - 8
      bytes[#bytes + 1] = string.char(bits >> count & 255)
    end
  end
  return table.concat(bytes)
end

-- Splits DER into the contents of its elements.
local function elements(der)
  local found, at = {}, 1
  while at < #der do
    local length, start = der:byte(at + 1), at + 2
    if length > 128 then length, start = string.unpack(">I" .. length - 128, der, start) end
    found[#found + 1], at = der:sub(start, start + length - 1), start + length
  end
  return found
end

-- Raises an error if the PEM text's private key is not its certificate's. HAProxy would take such a pair from a script,
-- and then fail every handshake. A private key of RSA or ECDSA holds a copy of its public key, so a piece of the
-- certificate's public key must be found in it.
local function check_key(text)
  local fields = elements(elements(elements(decode_pem(text, "CERTIFICATE"))[1])[1])
  -- A certificate of version 1 lacks the first field, which is the version.
  local public_key = elements(fields[#fields == 6 and 6 or 7])[2]
  local private_key = decode_pem(text, "PRIVATE KEY")
  local is_too_short_for_a_copy = #private_key < 100
  if not is_too_short_for_a_copy and not private_key:find(public_key:sub(12, 43), 1, true) then
    error("its key is not its certificate's", 0)
  end
end

local function use_certificate(text)
  check_key(text)
  CertCache.set({ filename = certificate_path, crt = text })
end

-- New connections get a changed certificate within a second, and those that are open go on. While the file is broken or
-- half written, the old certificate stays in force.
local last_tried = read(certificate_path)
core.register_task(function()
  while true do
    core.sleep(1)
    local text = read(certificate_path)
    if text and text ~= last_tried then
      last_tried = text
      local is_taken, why = pcall(use_certificate, text)
      if is_taken then
        core.Info("The certificate in " .. certificate_path .. " is now in force.")
      else
        core.Warning("The old certificate stays, since " .. certificate_path .. " cannot be used: " .. tostring(why))
      end
    end
  end
end)

-- Returns whether /etc/hosts names the host of a HOST:PORT.
local function is_in_hosts_file(address)
  local host = address:lower():match("^(.*):%d+$")
  local names = (read("/etc/hosts") or ""):lower():gsub("#[^\n]*", "")
  for name in names:gmatch("%S+") do
    if name == host then return true end
  end
  return false
end

-- HAProxy follows a name only through DNS, and drops a server whose name DNS does not know. So each shard has a second
-- entry, `system`, with the address that the C library gave at the start. That one serves a name from /etc/hosts, and
-- any other until DNS has answered. It must not serve after that, since its address may by then be another shard's.
core.register_task(function()
  local undecided = {}
  for name, backend in pairs(core.backends) do
    local servers = backend.servers
    if servers.dns and servers.system then
      -- A backend's address is in the variable that is named after it, such as POSECAST_WEBSOCKET_SHARD_0.
      local variable = "POSECAST_" .. name:upper():gsub("%-", "_")
      if is_in_hosts_file(os.getenv(variable) or "") then
        servers.dns:set_maint()
      else
        undecided[name] = servers
      end
    end
  end
  while next(undecided) do
    for name, servers in pairs(undecided) do
      if not servers.dns:get_stats().status:find("MAINT") then
        servers.system:set_maint()
        undecided[name] = nil
      end
    end
    core.msleep(200)
  end
end)

-- Turns a certificate's time, YYMMDDhhmmssZ in UTC, into seconds since 1970.
local function unix_time(text)
  local year, month, day, hour, minute, second = text:match("^(%d%d)(%d%d)(%d%d)(%d%d)(%d%d)(%d%d)")
  year, month = 2000 + tonumber(year), tonumber(month)
  -- The year is taken to start in March, so that a leap day is its last.
  if month < 3 then year, month = year - 1, month + 12 end
  local leap_days = year // 4 - year // 100 + year // 400
  local days = 365 * year + leap_days + (153 * (month - 3) + 2) // 5 + tonumber(day) - 719469
  return ((days * 24 + tonumber(hour)) * 60 + tonumber(minute)) * 60 + tonumber(second)
end

local function gauge(name, value)
  return ("# TYPE %s gauge\n%s %d\n"):format(name, name, value)
end

-- Serves /metrics: the number of shards, and the expiry of the certificate that was shown on the connection that asks.
-- That connection is then closed, so that the next answer comes from a new handshake.
core.register_service("metrics", "http", function(request)
  local count = 0
  for name in pairs(core.backends) do
    if name:match("^shard%-%d+$") then count = count + 1 end
  end
  -- HAProxy gives no date for a certificate that lasts beyond 2049.
  local expiry = request.sf:ssl_f_notafter()
  local page = gauge("haproxy_configured_shards", count)
    .. gauge("posecast_certificate_expiry_timestamp_seconds", expiry ~= "" and unix_time(expiry) or 0)
  request:set_status(200)
  request:add_header("content-type", "text/plain; version=0.0.4")
  request:add_header("content-length", #page)
  request:add_header("connection", "close")
  request:start_response()
  request:send(page)
end)
