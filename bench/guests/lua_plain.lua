-- Lua without errors: calls, tables, strings, objects, floats and the collector.
local rounds = tonumber((...))

local seed = 1
local function random(limit)
  seed = (seed * 48271) % 2147483647
  return seed % limit + 1
end

local function queens(size, row, columns, rising, falling)
  if row > size then return 1 end
  local count = 0
  for column = 1, size do
    if not (columns[column] or rising[row + column] or falling[row - column]) then
      columns[column], rising[row + column], falling[row - column] = true, true, true
      count = count + queens(size, row + 1, columns, rising, falling)
      columns[column], rising[row + column], falling[row - column] = false, false, false
    end
  end
  return count
end

local function word_frequencies()
  local words = {}
  for i = 1, 4000 do words[i] = string.format("%s%x", string.char(96 + random(26)), random(60)) end
  local counts, distinct = {}, {}
  for word in table.concat(words, " "):upper():gmatch("%w+") do
    if not counts[word] then distinct[#distinct + 1] = word end
    counts[word] = (counts[word] or 0) + 1
  end
  table.sort(distinct, function(a, b)
    if counts[a] ~= counts[b] then return counts[a] > counts[b] end
    return a < b
  end)
  return #distinct + counts[distinct[1]]
end

local Vector = {}
Vector.__index = Vector
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector:scaled(factor) return vector(self.x * factor, self.y * factor) end
function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end

local function orbit()
  local position, velocity = vector(1.0, 0.0), vector(0.0, 1.1)
  for _ = 1, 5000 do
    local distance = position:length()
    velocity = velocity + position:scaled(-0.01 / (distance * distance * distance))
    position = position + velocity:scaled(0.01)
  end
  return math.floor(position:length() * 1000)
end

local function primes_below(limit)
  local composite, count = {}, 0
  for n = 1, limit do composite[n] = false end
  for n = 2, limit do
    if not composite[n] then
      count = count + 1
      for multiple = n * n, limit, n do composite[multiple] = true end
    end
  end
  return count
end

local sum = 0
for _ = 1, rounds do
  sum = sum + queens(8, 1, {}, {}, {}) + word_frequencies() + orbit() + primes_below(100000)
end
print(sum)
