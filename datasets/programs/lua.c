/* Lua as one translation unit, running a mix of tables, closures, strings and sorting. */
#define LUA_CORE
#define LUA_LIB
#define ltable_c
#define lvm_c
/* Lua seeds these from the clock, which would make every run count differently. */
#define luai_makeseed(state) 1
#define l_randomizePivot() 1
#include "lprefix.h"
#include "luaconf.h"

/* With one unit, nothing internal needs to be visible outside. */
#undef LUAI_FUNC
#undef LUAI_DDEC
#undef LUAI_DDEF
#define LUAI_FUNC static
#define LUAI_DDEC(declaration)
#define LUAI_DDEF static

/* These define the tables that later files use, so they come first. */
#include "lctype.c"
#include "lopcodes.c"
#include "ltm.c"

#include "lapi.c"
#include "lauxlib.c"
#include "lbaselib.c"
#include "lcode.c"
#include "lcorolib.c"
#include "ldebug.c"
#include "ldo.c"
#include "ldump.c"
#include "lfunc.c"
#include "lgc.c"
#include "llex.c"
#include "lmathlib.c"
#include "lmem.c"
#include "lobject.c"
#include "lparser.c"
#include "lstate.c"
#include "lstring.c"
#include "lstrlib.c"
#include "ltable.c"
#include "ltablib.c"
#include "lundump.c"
#include "lvm.c"
#include "lzio.c"

static const char script[] =
    "local seed, sum = SEED, 0\n"
    "local function rnd() seed = (seed * 1103515245 + 12345) % 2147483648 return seed end\n"
    "local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end\n"
    "local function tree(d) return d > 0 and {l = tree(d - 1), r = tree(d - 1), tag = 'n' .. d} end\n"
    "local function count(t) return t and 1 + count(t.l) + count(t.r) or 0 end\n"
    "for round = 1, 8 do\n"
    "  sum = sum + fib(21) + count(tree(11))\n"
    "  local words, seen = {}, {}\n"
    "  for i = 1, 4000 do words[i] = string.format('%x', rnd()) end\n"
    "  table.sort(words, function(a, b) return a > b end)\n"
    "  for _, w in ipairs(words) do seen[w:sub(1, 2)] = (seen[w:sub(1, 2)] or 0) + 1 end\n"
    "  sum = sum + #table.concat(words, ' '):gsub('[a-f]+', string.upper)\n"
    "  for i = 1, 300 do sum = sum + load('local a = ' .. i .. ' return a * 2 + #\"text\"')() end\n"
    "end\n"
    "return sum";

int main(int argc, char **argv)
{
    lua_State *state = luaL_newstate();
    luaL_requiref(state, "_G", luaopen_base, 1);
    luaL_requiref(state, "string", luaopen_string, 1);
    luaL_requiref(state, "table", luaopen_table, 1);
    luaL_requiref(state, "math", luaopen_math, 1);
    luaL_requiref(state, "coroutine", luaopen_coroutine, 1);
    lua_pushinteger(state, argc > 1 ? atoi(argv[1]) : 1);
    lua_setglobal(state, "SEED");
    int failed = luaL_dostring(state, script);
    printf("%s\n", lua_tostring(state, -1));
    lua_close(state);
    return failed;
}
