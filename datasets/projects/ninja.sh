# shellcheck shell=bash disable=SC2034,SC2154 # recipe.sh sets and reads the variables
# Ninja plans the build of a made-up tree of libraries, with depfiles, and prints its commands without running them.
package=ninja-build

setup() {
  for input in 1 2 3; do
    mkdir -p "inputs/$input/deps"
    (cd "inputs/$input" && awk -v input=$input -f "$here/projects/ninja.awk")
  done
}

build() {
  cmake_build ninja -DBUILD_TESTING=OFF -DRE2C=OFF --log-level=ERROR
  mv ninja a.out
}

workload() { arguments=(-C "$1" -n -v -j 4); }
