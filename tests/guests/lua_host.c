// Runs the Lua script on stdin, with the program's arguments as "...". It opens only the libraries
// that need no files, so that the standalone form runs on any WASI host.

#include <errno.h>
#include <stdio.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

#ifdef __EMSCRIPTEN__
// loadfile() links freopen(), whose system call would otherwise be an import.
int __syscall_dup3(int from, int to, int flags) {
  return -ENOSYS;
}
#endif

static const char* read_stdin(lua_State* lua, void* buffer, size_t* size) {
  (void)lua;
  *size = fread(buffer, 1, BUFSIZ, stdin);
  return buffer;
}

int main(int argc, char** argv) {
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base},       {LUA_COLIBNAME, luaopen_coroutine},
      {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
      {LUA_MATHLIBNAME, luaopen_math}, {NULL, NULL}};
  lua_State* lua = luaL_newstate();
  for (const luaL_Reg* library = libraries; library->name != NULL; ++library) {
    luaL_requiref(lua, library->name, library->func, 1);
    lua_pop(lua, 1);
  }

  char buffer[BUFSIZ];
  int status = lua_load(lua, read_stdin, buffer, "=script", "t");
  if (status == LUA_OK) {
    for (int i = 1; i < argc; ++i) {
      lua_pushstring(lua, argv[i]);
    }
    status = lua_pcall(lua, argc - 1, 0, 0);
  }
  if (status != LUA_OK) {
    fprintf(stderr, "%s\n", luaL_tolstring(lua, -1, NULL));
  }
  lua_close(lua);
  return status == LUA_OK ? 0 : 1;
}
