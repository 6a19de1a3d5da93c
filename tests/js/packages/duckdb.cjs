// DuckDB: an aggregate over a million rows, before and after a query that fails.
const duckdb = require("@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs");

const bundle = (name) => ({
  mainModule: require.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${name}.wasm`),
});

async function main() {
  const bundles = { mvp: bundle("mvp"), eh: bundle("eh") };
  const db = await duckdb.createDuckDB(bundles, new duckdb.VoidLogger(), duckdb.NODE_RUNTIME);
  await db.instantiate();
  const connection = db.connect();
  const show = (sql) => console.log(connection.query(sql).toArray().join("\n"));

  connection.query("CREATE TABLE t AS SELECT range AS n, range % 3 AS k FROM range(1000000)");
  show("SELECT k::INT AS k, avg(n) AS mean FROM t GROUP BY k ORDER BY k");
  try {
    show("SELECT absent FROM t");
  } catch (error) {
    console.log(error.message.split("\n")[0]);
  }
  show("SELECT count(*)::INT AS count FROM t");
}
main();
