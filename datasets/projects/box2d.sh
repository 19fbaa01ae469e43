# shellcheck shell=bash disable=SC2034,SC2154 # recipe.sh sets and reads the variables
# Box2D steps the world of box2d.cpp.
package=box2d

setup() { :; }

build() {
  cmake_build box2d -DBOX2D_BUILD_{UNIT_TESTS,TESTBED}=OFF
  link_driver bin/libbox2d.a "$upstream/include"
}

workload() { arguments=("$1"); }
