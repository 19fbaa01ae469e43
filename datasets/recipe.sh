# shellcheck shell=bash disable=SC2034 # the scripts that source this use its variables
# How to build and run the program $name, which is a file of programs/ or has a recipe projects/NAME.sh. A recipe gives:
#   package     the Debian source package, which is unpacked in $upstream
#   setup       run once, in $dir: writes inputs/, and does what need not be done for each build
#   build       run in an empty folder with $CC, $CXX, $CFLAGS, $CXXFLAGS, $LDFLAGS and $AR: leaves a.out there
#   workload N  sets `arguments`, and perhaps `environment`, for input N; the program runs in inputs/
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
dir=$(realpath -m "${CORPUS:-$here/../build/corpus}/${name:?}")
upstream=$dir/upstream
inlinesim=$(realpath -m "${INLINESIM:-$here/../build/inlinesim}")
export PATH=/usr/lib/llvm-19/bin:$PATH LC_ALL=C CORPUS=${dir%/*}
unset MAKEFLAGS

fail() { echo "${0##*/}: $1" >&2 && exit 1; }

# shellcheck disable=SC2086 # the variables hold several words, as they do for make
if [[ -f $here/projects/$name.sh ]]; then
  main_kind=O3-thin
  # shellcheck source=/dev/null
  source "$here/projects/$name.sh"
else
  compgen -G "$here/programs/$name.c*" >/dev/null || fail "there is no program $name; datasets/list names them"
  main_kind=single
  [[ $name != lua ]] || package=lua5.4
  setup() { :; }
  workload() { arguments=("$1"); }
  build() {
    cp "$here/programs/$name".c* . && ln -s "$upstream" upstream
    if [[ -e $name.c ]]; then
      $CC $CFLAGS -Iupstream/src "$name.c" ${LDFLAGS#"$CFLAGS"} -lm -o a.out
    else
      $CXX $CXXFLAGS "$name.cpp" ${LDFLAGS#"$CFLAGS"} -o a.out
    fi
  }
fi

fetch() {
  [[ ! -e $dir/fetched ]] || return 0
  [[ ! ${package:-} || -d $upstream ]] || { "$here/fetch-source" "$package" "$upstream.part" && mv "$upstream.part" "$upstream"; }
  rm -rf "$dir/inputs" && mkdir -p "$dir/inputs"
  (cd "$dir" && setup >&2)
  touch "$dir/fetched"
}

use_kind() { # exports the user's own flags for a kind of build
  export CC=clang-19 CXX=clang++-19 CFLAGS='-O2 -fno-pie' LDFLAGS=-no-pie
  case $1 in
  single) ;;
  lines) CFLAGS+=' -funique-internal-linkage-names' ;; # as the AutoFDO profiles have them
  O[23sz]-none) CFLAGS="-${1%-*} -fPIE -DNDEBUG" LDFLAGS=-pie ;;
  O[23sz]-thin | O[23sz]-full) CFLAGS="-${1%-*} -fPIE -DNDEBUG -flto=${1#*-}" LDFLAGS=-pie ;;
  *) fail "there is no kind of build $1" ;;
  esac
  export CXXFLAGS=$CFLAGS
}

text_bytes() { size -A "$1" | awk '/^\.text/ {sum += $2} END {print sum}'; }

# Prints the inlinings in the log of one of datasets/build's folders. A library's files that the link did not take are left out,
# by the line with which CMake starts each.
linked_remarks() {
  awk 'NR == FNR {linked[$0 ".o"]; next}
    /Building .* object / {sub(/.*\//, ""); unlinked = !($0 in linked)}
    /^\[100%\]|Linking / {unlinked = 0}
    /. inlined into / && !/ not inlined / && !(unlinked && /remark: /) {sub(/^[^ ]*\//, ""); print}' \
    <("$inlinesim" import "$1/../study/program.facts" -o - | jq -r '.modules[].name | sub(".*/"; "")') "$1/log"
}

# Runs BINARY on an input under qemu. RESULT gets its instructions and calls, and then each function's instructions.
count_instructions() { # BINARY, input, RESULT: prints the program's output
  local tools=${inlinesim%/*} copy status=0
  [[ ${INLINESIM:-} ]] || make -s -C "$here/.." build/count-instructions >&2
  # The binary's path lies on the stack too, so its length must not vary.
  copy=$(mktemp /tmp/binary.XXXXXX) && install "$1" "$copy"
  "$here/step" "$name" run "$2" "$tools/count-instructions" "$3" "$tools/inlinesim-recorder.so" "$copy" || status=$?
  rm "$copy"
  return $status
}

# For recipes.

cmake_build() { # TARGET, CMake's arguments
  # CMake puts the compiler's flags on the link line itself.
  LDFLAGS=${LDFLAGS#"$CFLAGS"} cmake -S "$upstream" -B . --no-warn-unused-cli -Wno-dev -DCMAKE_BUILD_TYPE=None "${@:2}" >/dev/null
  make -s "$1"
}

# shellcheck disable=SC2086
link_driver() { # LIBRARY, include folder: compiles projects/NAME.cpp and links it with the library
  cp "$here/projects/$name.cpp" driver.cpp
  $CXX $CXXFLAGS -I"$2" -c driver.cpp -o driver.o
  $CXX $LDFLAGS driver.o "$1" -o a.out
}
