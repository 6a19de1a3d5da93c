// PostgreSQL: a new database, a query that fails, and an exception that PL/pgSQL catches.
import { PGlite } from "@electric-sql/pglite";

const db = new PGlite();
await db.exec(`CREATE TABLE items (id serial PRIMARY KEY, name text UNIQUE);
               INSERT INTO items (name) SELECT 'item ' || i FROM generate_series(1, 2000) i`);
console.log((await db.query("SELECT name FROM items WHERE id = $1", [42])).rows);

await db.query("SELECT * FROM absent").catch((error) => console.log(error.code, error.message));

await db.exec(`CREATE FUNCTION divide(a int, b int) RETURNS int LANGUAGE plpgsql AS $$
               BEGIN RETURN a / b; EXCEPTION WHEN division_by_zero THEN RETURN -1; END $$`);
console.log((await db.query("SELECT divide(6, 3) AS good, divide(1, 0) AS bad")).rows);
await db.close();
