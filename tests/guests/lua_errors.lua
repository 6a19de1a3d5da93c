-- Every error and every yield here is a longjmp inside the Lua interpreter.

print(pcall(error, "plain"))
print(pcall(function() return {} + 1 end))
print(select(2, pcall(error, { code = 7 })).code)
print(load("return +"))
print(xpcall(function() error("inner") end, function(message) return "handled " .. message end))

-- Each level catches what the one below raised, and raises it again.
local function nest(depth)
  if depth == 0 then error("bottom", 0) end
  local _, message = pcall(nest, depth - 1)
  error(message .. (depth % 10 == 0 and " " .. depth or ""), 0)
end
print(pcall(nest, 60))

-- Errors that pass through functions written in C.
print(pcall(table.sort, { 3, 1, 2 }, function() error("in a comparison", 0) end))
print(pcall(string.gsub, "abc", ".", function(c) if c == "b" then error("at " .. c, 0) end end))

-- Lua's own limit on C recursion is reached before the runtime's.
local bottomless = setmetatable({}, { __index = function(t, key) return t[key + 1] end })
print(pcall(function() return bottomless[1] end))

print(pcall(function()
  local first <close> = setmetatable({}, { __close = function(_, e) print("closed after", e) end })
  local second <close> = setmetatable({}, { __close = function() error("from close", 0) end })
  error("from the body", 0)
end))

local function permutations(items, n)
  if n <= 1 then return coroutine.yield(table.concat(items)) end
  for i = 1, n do
    items[n], items[i] = items[i], items[n]
    permutations(items, n - 1)
    items[n], items[i] = items[i], items[n]
  end
end
local all = {}
for each in coroutine.wrap(function() permutations({ "a", "b", "c", "d" }, 4) end) do
  all[#all + 1] = each
end
print(table.concat(all, " "))

-- A yield across a pcall, and then an error that this pcall must still catch.
local worker = coroutine.create(function(x)
  print(pcall(function() error(coroutine.yield(x + 1) * 2) end))
  error("escapes", 0)
end)
for argument = 1, 3 do
  print(coroutine.resume(worker, argument))
end

-- Often enough for the automatic tier to compile the interpreter while it runs.
local sum = 0
local counter = coroutine.wrap(function() for i = 1, math.huge do coroutine.yield(i) end end)
for i = 1, 20000 do
  local ok, value = pcall(function() if i % 3 == 0 then error(i) end return counter() end)
  sum = sum + (ok and value or -value)
end
print(sum)
