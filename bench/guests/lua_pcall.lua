-- Raises an error two Lua calls below a pcall.
local rounds = tonumber((...))

local function check(value)
  if value % 8 ~= 0 then error(value) end
  return value
end

local function handle(value) return check(value) + 1 end

local sum = 0
for round = 1, rounds do
  local ok, value = pcall(handle, round)
  sum = (sum + (ok and value or 2 * value)) % 1000003
end
print(sum)
