# shellcheck shell=bash
# What the project scripts share. Sourced with $name set to a project, whose recipe, projects/NAME.sh, gives:
#   package     the Debian source package
#   period      the branches between samples; and perhaps context_depth, the most frames that a context keeps
#   setup       run once, in the project's folder: writes inputs/, and does what need not be done for each build
#   build       run in an empty folder with $CC, $CXX, $CFLAGS, $CXXFLAGS, $LDFLAGS and $AR: leaves a.out there
#   workload N  sets `arguments`, and perhaps `environment`, for input N; the program runs in inputs/
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
fail() { echo "${0##*/}: $1" >&2 && exit 1; }
[[ -f $here/projects/${name:?}.sh ]] || fail "there is no project $name; datasets/project lists them"
dir=$(realpath -m "${CORPUS:-$here/../build/corpus}/$name")
upstream=$dir/upstream
export PATH=/usr/lib/llvm-19/bin:$PATH LC_ALL=C
unset MAKEFLAGS
# shellcheck source=/dev/null
source "$here/projects/$name.sh"

build_with() { # FOLDER, compiler flags, linker flags: builds in FOLDER/tree, with the launcher's notes in FOLDER/notes
  # The names of static functions hold a hash of the source's path, which must be the same in every build.
  local flags="$2 -w -DNDEBUG -gline-tables-only -fdebug-info-for-profiling -fpseudo-probe-for-profiling"
  flags+=" -ffile-prefix-map=$upstream/= -ffile-prefix-map=$1/tree/="
  rm -rf "$1" && mkdir -p "$1"/{tree,notes}
  local -x CC="$here/launcher clang-19" CXX="$here/launcher clang++-19" AR=llvm-ar NOTES=$1/notes
  local -x CFLAGS=$flags CXXFLAGS=$flags LDFLAGS="$flags -fuse-ld=lld $3"
  (cd "$1/tree" && build >&2)
  mv "$1/tree/a.out" "$1"
}

# For recipes.

cmake_build() { # TARGET, CMake's arguments
  local launchers=(-DCMAKE_{C,CXX}_{COMPILER,LINKER}_LAUNCHER="$here/launcher")
  # CMake puts the compiler's flags on the link line itself.
  CC=clang-19 CXX=clang++-19 LDFLAGS=${LDFLAGS#"$CFLAGS"} cmake -S "$upstream" -B . -G 'Unix Makefiles' --no-warn-unused-cli \
    -Wno-dev -DCMAKE_BUILD_TYPE=None -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${launchers[@]}" "${@:2}" >/dev/null
  make -s "$1" >/dev/null
}

# shellcheck disable=SC2086 # the variables hold several words, as they do for make
link_driver() { # LIBRARY, include folder: compiles projects/NAME.cpp and links it with the library
  cp "$here/projects/$name.cpp" driver.cpp
  $CXX $CXXFLAGS -I"$2" -c driver.cpp -o driver.o
  $CXX $LDFLAGS driver.o "$1" -o a.out
}

# Running.

run() { # BINARY, input, and perhaps an emulator with its arguments
  local arguments=() environment=()
  workload "$2"
  # The environment and the binary's path lie on the stack, and its alignment moves the counts: so neither varies.
  env -i -C "$dir/inputs" "${environment[@]}" "${@:3}" /dev/fd/3 "${arguments[@]}" 3<"$1" </dev/null
}

emulate() { # BINARY, input, and perhaps the recorder's options: checks the output, prints instructions and calls
  local log=$1.$2.log
  run "$1" "$2" "$(command -v qemu-x86_64)" -seed 1 -plugin "$dir/softlbr.so${3:+,$3}" 2>"$log" | cmp -s - "$dir/expected.$2" ||
    fail "$1 failed on input $2, or its output is not the training build's: $(tail -n 5 "$log")"
  awk '/^instructions / {print $2, $4}' "$log" | grep . || fail "the recorder gave no counts for $1"
  rm "$log"
}
