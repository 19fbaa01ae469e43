# shellcheck shell=bash disable=SC2034,SC2154 # recipe.sh sets and reads the variables
# CPython's interpreter, with its built-in modules only, runs cpython.py on files of its own library.
package=python3.11
large=yes

# Left to itself, the build would link two more interpreters to freeze modules. Debian's is of the same version.
freezer="/usr/bin/python3.11 -B $upstream/Programs/_freeze_module.py"
settings=(PYTHON_FOR_FREEZE="/usr/bin/python3.11 -B" FREEZE_MODULE{,_BOOTSTRAP}{"=$freezer","_DEPS="})

setup() {
  rm -rf configured && mkdir configured
  (cd configured && "$upstream/configure" -q CC=clang-19 OPT= --without-ensurepip &&
    make -s "${settings[@]}" Python/deepfreeze/deepfreeze.c Python/frozen_modules/getpath.h)
  ln -s ../upstream/Lib inputs/Lib
  cp "$here/projects/cpython.py" inputs/main.py
}

build() {
  cp -a "$dir"/configured/. .
  # It loads no extension, so it exports nothing (LINKFORSHARED).
  make -s python "${settings[@]}" CC="$CC" LINKCC="$CC" AR="$AR" OPT=-fwrapv LINKFORSHARED=
  mv python a.out
}

workload() {
  arguments=(-S -B main.py "$1")
  environment=(PYTHONHASHSEED=0 PYTHONHOME=. PYTHONPATH=Lib PYTHONUTF8=1)
}
