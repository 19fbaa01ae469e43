# shellcheck shell=bash disable=SC2034,SC2154 # recipe.sh sets and reads the variables
# The parser and the C++ generator of Protocol Buffers' compiler, which protoc.cpp runs on the project's own test messages.
package=protobuf
large=yes

setup() { ln -s ../upstream/src inputs/src; }

# The project's own targets would add eight more generators that nothing here runs, and take twice as long.
# shellcheck disable=SC2086 # the variables hold several words
build() {
  local top=$upstream/src/google/protobuf source object
  for source in "$top"/{.,io,stubs,compiler/cpp}/*.cc "$top"/compiler/{code_generator,importer,parser}.cc; do
    [[ ${source#"$top"} != *test* && ${source#"$top"} != *@(any|api|duration|empty|mask|context|struct|stamp|type|wrappers).pb.cc ]] || continue
    source=${source/\/.\//\/} object=${source#"$top/"}
    $CXX $CXXFLAGS -I"$upstream/src" -c "$source" -o "${object//\//-}.o"
  done
  $AR rc libprotoc.a ./*.o
  link_driver libprotoc.a "$upstream/src"
}

workload() {
  case $1 in
  1) arguments=(unittest unittest_proto3 map_unittest descriptor unittest_custom_options) ;;
  2) arguments=(test_messages_proto2 test_messages_proto3 unittest_lite map_proto2_unittest unittest_proto3_optional) ;;
  3) arguments=(unittest_proto3_arena unittest_well_known_types map_lite_unittest unittest_proto3_lite unittest_no_field_presence) ;;
  esac
}
