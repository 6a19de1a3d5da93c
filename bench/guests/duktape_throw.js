// Throws from a callback of a native function, which Duktape leaves by longjmp.
function findFirstAbove(values, limit) {
  try {
    values.forEach(function (value) {
      if (value > limit) throw value;
    });
  } catch (found) {
    return found;
  }
  return 0;
}

var values = [3, 8, 21];
var sum = 0;
for (var round = 0; round < rounds; round++) {
  sum += findFirstAbove(values, round % 10);
}
sum;
