// JavaScript without errors: objects, closures, arrays, strings, regular expressions and JSON.
var seed = 1;
function random(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

function Tree(key) {
  this.key = key;
  this.left = this.right = null;
}
Tree.prototype.insert = function (key) {
  var side = key < this.key ? "left" : "right";
  if (this[side]) this[side].insert(key);
  else this[side] = new Tree(key);
};
Tree.prototype.height = function () {
  return 1 + Math.max(this.left ? this.left.height() : 0, this.right ? this.right.height() : 0);
};

function searchTree() {
  var root = new Tree(5000);
  for (var i = 0; i < 1000; i++) root.insert(random(10000));
  return root.height();
}

function editDistance(a, b) {
  var previous = [];
  for (var j = 0; j <= b.length; j++) previous.push(j);
  for (var i = 1; i <= a.length; i++) {
    var row = [i];
    for (j = 1; j <= b.length; j++) {
      var best = previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1);
      if (previous[j] + 1 < best) best = previous[j] + 1;
      if (row[j - 1] + 1 < best) best = row[j - 1] + 1;
      row.push(best);
    }
    previous = row;
  }
  return previous[b.length];
}

function records() {
  var list = [];
  for (var i = 0; i < 300; i++) list.push({ id: i, name: "n" + random(1000).toString(16) });
  var text = JSON.stringify(list);
  var names = JSON.parse(text.replace(/n([0-9a-f]+)"/g, 'x$1"')).map(function (record) {
    return record.name;
  });
  return editDistance(names.join("").slice(0, 120), names.sort().join("").slice(0, 120));
}

var sum = 0;
for (var round = 0; round < rounds; round++) sum += searchTree() + records();
sum;
