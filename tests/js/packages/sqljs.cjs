// SQLite: a table, an aggregate with a function in JavaScript, and two statements that fail.
const initSqlJs = require("sql.js");

initSqlJs().then((SQL) => {
  const db = new SQL.Database();
  db.run("CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT UNIQUE, price REAL)");
  db.run(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
          INSERT INTO items SELECT i, 'item ' || i, i % 97 FROM n`);
  db.create_function("twice", (value) => 2 * value);
  console.log(db.exec("SELECT count(*), twice(sum(price)) FROM items")[0].values);

  for (const bad of ["SELEC 1", "INSERT INTO items VALUES (0, 'item 1', 0)"]) {
    try {
      db.run(bad);
    } catch (error) {
      console.log(error.message);
    }
  }
  const copy = new SQL.Database(db.export());
  console.log(copy.exec("SELECT name FROM items ORDER BY price DESC, id LIMIT 1")[0].values);
});
