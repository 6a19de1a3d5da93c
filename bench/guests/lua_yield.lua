-- A generator and a filter as coroutines. Lua leaves a coroutine by longjmp.
local rounds = tonumber((...))

local numbers = coroutine.wrap(function()
  for i = 1, rounds do coroutine.yield(i) end
end)

local odd_squares = coroutine.wrap(function()
  for n in numbers do
    if n % 2 == 1 then coroutine.yield(n * n) end
  end
end)

local sum = 0
for square in odd_squares do sum = (sum + square) % 1000003 end
print(sum)
