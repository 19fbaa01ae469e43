# shellcheck shell=bash disable=SC2034 # the scripts that source this use its variables
# How to build and run $program, a single file or a project of datasets/, with any flags. Its work goes in $work.
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(realpath -m "${OUT:-$root/build/tuned}/${program:?}")
name=$program

if [[ -f $root/datasets/projects/$program.sh ]]; then
  # shellcheck source=datasets/project.sh
  source "$root/datasets/project.sh"
  kind_flags='-O3 -flto=thin -fPIE -DNDEBUG' kind_link=-pie inputs=$dir/inputs

  # These builds need none of the launcher's notes.
  cmake_build() {
    LDFLAGS=${LDFLAGS#"$CFLAGS"} cmake -S "$upstream" -B . --no-warn-unused-cli -Wno-dev -DCMAKE_BUILD_TYPE=None "${@:2}" >/dev/null
    make -s "$1" >/dev/null
  }

  fetch() {
    [[ -d $upstream ]] || { "$root/datasets/fetch-source" "${package:?}" "$upstream.part" && mv "$upstream.part" "$upstream"; }
    [[ -n $(ls "$inputs" 2>/dev/null) || -e $dir/recorded ]] || { mkdir -p "$inputs" && (cd "$dir" && setup >&2); }
  }
else
  export PATH=/usr/lib/llvm-19/bin:$PATH LC_ALL=C
  kind_flags='-O2 -fno-pie' kind_link=-no-pie inputs=$work upstream=$work/upstream

  fetch() { [[ $program != lua || -d $upstream ]] || "$root/datasets/fetch-source" lua5.4 "$upstream"; }

  # shellcheck disable=SC2086 # the variables hold several words
  build() {
    cp "$root/datasets/programs/$program".c* . && ln -s "$upstream" upstream
    if [[ -e $program.c ]]; then
      $CC $CFLAGS -Iupstream/src "$program.c" ${LDFLAGS#"$CFLAGS"} -lm -o a.out
    else
      $CXX $CXXFLAGS "$program.cpp" ${LDFLAGS#"$CFLAGS"} -o a.out
    fi
  }

  workload() { arguments=("$1"); }
fi

text_bytes() { size -A "$1" | awk '/^\.text/ {sum += $2} END {print sum}'; }
