// lua_host LUA.js: hosts Lua, gives it a function written in C++, and catches its errors.
#include <backstop/library.h>

#include <iostream>

using backstop::Address;
using backstop::Library;

int main(int /*argc*/, char** argv) {
  const backstop::Engine engine;
  backstop::Store store{engine};
  const Library lua{store, backstop::load_program(engine, argv[1])};

  const auto state = lua.call<Address>("luaL_newstate");
  lua.call("luaL_openlibs", state);

  const Address greet = lua.callback([&](Address caller) {
    // If the argument is no string, Lua's longjmp passes through this lambda.
    const auto name = lua.call<std::string>("luaL_checklstring", caller, 1, nullptr);
    lua.call("lua_pushstring", caller, "Hello, " + name);
    return 1;
  });
  lua.call("lua_pushcclosure", state, greet, 0);
  lua.call("lua_setglobal", state, "greet");

  for (const char* source : {"return greet('Lua'):upper()", "return greet({})", "return +"}) {
    const bool has_failed = lua.call<int>("luaL_loadstring", state, source) != 0 ||
                            lua.call<int>("lua_pcallk", state, 0, 1, 0, 0, nullptr) != 0;
    std::cout << (has_failed ? "error: " : "result: ")
              << lua.call<std::string>("lua_tolstring", state, -1, nullptr) << '\n';
  }
  lua.call("lua_close", state);
}
