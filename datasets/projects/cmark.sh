# shellcheck shell=bash disable=SC2034,SC2154 # recipe.sh sets and reads the variables
# cmark converts Markdown to HTML: its specification; that with its other documents and samples; those alone.
package=cmark

setup() {
  local documents=(upstream/{README.md,changelog.txt,why-cmark-and-not-x.md,test/regression.txt} upstream/bench/samples/*.md)
  for _ in {1..20}; do cat upstream/test/spec.txt; done >inputs/1.md
  for _ in {1..12}; do cat upstream/test/spec.txt "${documents[@]}"; done >inputs/2.md
  for _ in {1..30}; do cat "${documents[@]}"; done >inputs/3.md
}

build() {
  cmake_build cmark_exe -DCMARK_SHARED=OFF -DCMARK_TESTS=OFF
  mv src/cmark a.out
}

workload() { arguments=(--smart "$1.md"); }
