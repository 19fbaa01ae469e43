-- A mix of serialising, compiling, pattern matching, objects, coroutines and sorting.
-- No table has an object as a key, since those hash by address.
local input = tonumber(arg[1])
local state = input * 7919
local function random(limit)
  state = (state * 1103515245 + 12345) % 2147483648
  return state // 256 % limit + 1
end

local syllables = {"an", "bel", "cor", "du", "est", "fi", "gor", "hu", "in", "jo", "ka", "lum"}
local function word()
  local parts = {}
  for i = 1, random(3) do parts[i] = syllables[random(#syllables)] end
  return table.concat(parts)
end

local function document(depth)
  local kind = random(depth > 0 and 6 or 3)
  if kind == 1 then return random(100000) end
  if kind == 2 then return random(1000) / 8 end
  if kind == 3 then return word() end
  local node = {}
  for i = 1, random(4 + input) do node[kind == 4 and i or word()] = document(depth - 1) end
  return node
end

local function serialise(value)
  if type(value) == "string" then return string.format("%q", value) end
  if type(value) ~= "table" then return tostring(value) end
  local fields = {}
  for key, field in pairs(value) do fields[#fields + 1] = "[" .. serialise(key) .. "]=" .. serialise(field) end
  table.sort(fields)
  return "{" .. table.concat(fields, ",") .. "}"
end

local function round_trips()
  local bytes = 0
  for _ = 1, 12 do
    local text = serialise(document(3))
    assert(serialise(load("return " .. text)()) == text)
    bytes = bytes + #text
  end
  return bytes
end

local function commonest_word()
  local words, counts, ranked = {}, {}, {}
  for i = 1, 400 + 100 * input do words[i] = word() .. (random(9) == 1 and "." or "") end
  local text = table.concat(words, " "):gsub("%. (%l)", function(letter) return ". " .. letter:upper() end)
  for found in text:lower():gmatch("%a+") do counts[found] = (counts[found] or 0) + 1 end
  for found, count in pairs(counts) do table.insert(ranked, {word = found, count = count}) end
  table.sort(ranked, function(a, b) return a.count > b.count or a.count == b.count and a.word < b.word end)
  return ranked[1].word
end

local Vector = {}
Vector.__index = Vector
local function vector(x, y) return setmetatable({x = x, y = y}, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector.__mul(a, factor) return vector(a.x * factor, a.y * factor) end
function Vector:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end

local function orbit()
  local place, speed = vector(1, 0), vector(0, 0.9 + random(20) / 100)
  for _ = 1, 700 - 100 * input do
    speed = speed + place * (-0.01 / place:length() ^ 3)
    place = place + speed * 0.01
  end
  return math.floor(place:length() * 1000)
end

local function checked_sum()
  local sum = 0
  for number in coroutine.wrap(function() for _ = 1, 300 do coroutine.yield(random(50)) end end) do
    local passed, packed = pcall(function() return string.pack("<i4", number > 1 and number or error("too small")) end)
    if passed then sum = sum + string.unpack("<i4", packed) end
  end
  return sum
end

for _ = 1, 40 do print(round_trips(), commonest_word(), orbit(), checked_sum()) end
