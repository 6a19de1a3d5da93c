// PostgreSQL raises and catches exceptions in a loop. Each is a longjmp through Emscripten's script.
import { PGlite } from "@electric-sql/pglite";

const rounds = Number(process.argv[2]);

const db = new PGlite();
await db.exec(`
  CREATE FUNCTION count_failures(rounds int) RETURNS int LANGUAGE plpgsql AS $$
  DECLARE failures int := 0;
  BEGIN
    FOR round IN 1..rounds LOOP
      BEGIN
        RAISE EXCEPTION 'round %', round;
      EXCEPTION WHEN raise_exception THEN
        failures := failures + 1;
      END;
    END LOOP;
    RETURN failures;
  END $$`);
console.log((await db.query("SELECT count_failures($1)", [rounds])).rows);
await db.close();
