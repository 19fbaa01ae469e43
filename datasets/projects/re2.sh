# shellcheck shell=bash disable=SC2034,SC2154 # recipe.sh sets and reads the variables
# RE2 searches and rewrites text with the patterns of re2.cpp. The text is parts of its own source.
package=re2

setup() {
  # Debian leaves out the generated tables. They are made from its own copy of Unicode.
  sed -i 's|^_UNICODE_DIR = .*|_UNICODE_DIR = "/usr/share/unicode"|' upstream/re2/unicode.py
  perl upstream/re2/make_perl_groups.pl >upstream/re2/perl_groups.cc
  for table in casefold groups; do
    /usr/bin/python3 -B "upstream/re2/make_unicode_$table.py" >"upstream/re2/unicode_$table.cc"
  done
  cat upstream/re2/[a-o]*.cc >inputs/1.txt
  cat upstream/re2/[p-t]*.cc >inputs/2.txt
  cat upstream/re2/*.h upstream/doc/syntax.{txt,html} upstream/util/*.cc >inputs/3.txt
}

build() {
  cmake_build re2 -DRE2_BUILD_TESTING=OFF
  link_driver libre2.a "$upstream"
}

workload() { arguments=("$1.txt"); }
