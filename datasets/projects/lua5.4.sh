# shellcheck shell=bash disable=SC2034,SC2154 # recipe.sh sets and reads the variables
# Lua's own interpreter runs lua5.4.lua.
package=lua5.4

setup() { cp "$here/projects/lua5.4.lua" inputs/main.lua; }

build() {
  cp "$upstream"/src/* .
  # Lua takes these two from the clock, which would make every run count differently.
  make -s lua CC="$CC" AR="$AR rc" RANLIB=true LDFLAGS="$LDFLAGS" \
    CFLAGS="$CFLAGS -DLUA_USE_POSIX '-Dluai_makeseed(state)=1' '-Dl_randomizePivot()=1'"
  mv lua a.out
}

workload() { arguments=(main.lua "$1"); }
