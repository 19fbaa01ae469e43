# Writes the manifests and depfiles of a made-up tree of libraries. `input` varies its shape.
function random(limit) { return int((state = (state * 75 + 74) % 65537) / 7) % limit }
function header(library) { return "src/part" library "/include/header" random(8) ".h" }

function write_depfile(file, object, library,    i) {
  printf "%s:", object >file
  for (i = 10 + random(10 * input); i > 0; i--) printf " \\\n  out/../%s", header(random(library + 1)) >file
  print "" >file
  close(file)
}

function write_library(library,    file, i, unit, objects) {
  file = "part" library ".ninja"
  print "defines = $defines -DPART=" library " -DLEVEL=" random(9) >file
  print "includes = -Isrc/part" library "/include -Isrc/part" random(library + 1) "/include" >file
  for (i = 0; i < 8; i++) print "build src/part" library "/include/header" i ".h: phony" >file
  print "build gen/part" library ".stamp: stamp " header(library) >file
  for (i = 8 + random(40 - 6 * input); i > 0; i--) {
    unit = "part" library "/unit" i
    print "build src/" unit ".cc: phony" >file
    print "build obj/" unit ".o: cxx src/./" unit ".cc || gen/part" random(library + 1) ".stamp" >file
    print "  id = " library "-" i >file
    if (!random(5)) print "  cflags = $cflags -fno-exceptions" >file
    write_depfile("deps/" library "-" i ".d", "obj/" unit ".o", library)
    objects = objects " $\n    obj/" unit ".o"
  }
  print "build lib/part" library ".a: archive" objects >file
  print "build bin/test$ " library ": link lib/part" library ".a lib/part" random(library + 1) ".a" >file
  close(file)
  print "subninja " file >top
}

BEGIN {
  state = input
  top = "build.ninja"
  print "cflags = -O2 -Wall -fPIC\ndefines = -DNDEBUG\npool links\n  depth = 2" >top
  print "rule cxx\n  command = c++ -MD -MF deps/$id.d $defines $includes $cflags -c $in -o $out\n  depfile = deps/$id.d" >top
  print "rule archive\n  command = rm -f $out && ar rcs $out $in\n  description = AR $out" >top
  print "rule link\n  command = c++ $in -o $out\n  pool = links" >top
  print "rule stamp\n  command = touch $out" >top
  for (library = 0; library < 140 + 20 * input; library++) write_library(library)
}
