// sqlite_queries ROUNDS: fills, indexes, joins and updates a database in memory.

#include "sqlite3.h"
#include "workload.h"

// Built with SQLITE_OS_OTHER, so that the module imports no file system. SQLite still wants a VFS,
// though for ":memory:" it only asks it for a random seed.
static int no_randomness(sqlite3_vfs* vfs, int size, char* bytes) {
  (void)vfs;
  for (int i = 0; i < size; ++i) {
    bytes[i] = 0;
  }
  return size;
}

int sqlite3_os_init(void) {
  static sqlite3_vfs vfs = {
      .iVersion = 1, .mxPathname = 64, .zName = "none", .xRandomness = no_randomness};
  return sqlite3_vfs_register(&vfs, 1);
}

int sqlite3_os_end(void) {
  return SQLITE_OK;
}

static const char script[] =
    "PRAGMA temp_store = MEMORY;"
    "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, region INTEGER);"
    "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER, note TEXT);"
    "CREATE INDEX by_customer ON orders(customer);"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)"
    "  INSERT INTO customers SELECT i, printf('customer %x', i * 7919 % 65521), i % 17 FROM n;"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)"
    "  INSERT INTO orders SELECT i, i * 48271 % 2000 + 1, i * i % 9973, hex(i * 31) FROM n;"
    "CREATE INDEX by_note ON orders(note);"
    "SELECT region, count(*), sum(cents) FROM orders JOIN customers c ON c.id = customer"
    "  GROUP BY region ORDER BY region;"
    "SELECT count(*) FROM orders WHERE note LIKE '%33%7%';"
    "SELECT name, (SELECT max(cents) FROM orders WHERE customer = c.id) AS top FROM customers c"
    "  ORDER BY top DESC, name LIMIT 20;"
    "SELECT max(running) FROM"
    "  (SELECT sum(cents) OVER (PARTITION BY customer ORDER BY id) AS running FROM orders);"
    "UPDATE orders SET cents = cents + 1, note = lower(note) || 'x' WHERE cents % 3 = 0;"
    "DELETE FROM orders WHERE customer % 4 = 0;"
    "SELECT count(DISTINCT cents), sum(length(note)) FROM orders;";

static int fold_row(void* state, int count, char** values, char** names) {
  (void)names;
  uint32_t* checksum = state;
  for (int column = 0; column < count; ++column) {
    for (const char* letter = values[column]; *letter != '\0'; ++letter) {
      *checksum = fold(*checksum, *letter);
    }
  }
  return 0;
}

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  uint32_t checksum = 0;
  for (int round = 0; round < rounds; ++round) {
    sqlite3* database = NULL;
    if (sqlite3_open(":memory:", &database) != SQLITE_OK ||
        sqlite3_exec(database, script, fold_row, &checksum, NULL) != SQLITE_OK) {
      fprintf(stderr, "%s\n", sqlite3_errmsg(database));
      return 1;
    }
    sqlite3_close(database);
  }
  printf("%08x\n", checksum);
}
