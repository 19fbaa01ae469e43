# Writes out.prof and out.json for a program of one shape and size n. bench/scale/program describes the shapes.

function define(name, size, callees, linkage) {
  defined[++functions] = name
  sizes[name] = size
  linkages[name] = linkage
  counts[name] = split(callees, listed, " ")
  for (i = 1; i <= counts[name]; i++) calls[name, i] = listed[i]
}

function add_call(name, callee) { calls[name, ++counts[name]] = callee }

function write_module(title, f, c, name) {
  printf "%s{\"name\":\"%s\",\"functions\":[", (modules++ ? ",\n" : ""), title >facts
  for (f = 1; f <= functions; f++) {
    name = defined[f]
    printf "%s\n{\"name\":\"%s\",\"size\":%d,\"linkage\":\"%s\",\"calls\":[", (f > 1 ? "," : ""), name, sizes[name],
      linkages[name] >facts
    for (c = 1; c <= counts[name]; c++)
      printf "%s{\"callee\":\"%s\",\"offset\":%d}", (c > 1 ? "," : ""), calls[name, c], c >facts
    printf "]}" >facts
  }
  printf "]}" >facts
}

function write_context(head, name, count, c) {
  printf "%s:%d:%d\n 0: %d\n", head, count * (counts[name] + 1), count, count >profile
  for (c = 1; c <= counts[name]; c++) printf " %d: %d %s:%d\n", c, count, calls[name, c], count >profile
}

function write_callees(frames, name, count, depth, c, below) {
  for (c = 1; depth && c <= counts[name]; c++) {
    below = frames ":" c " @ " calls[name, c]
    write_context("[" below "]", calls[name, c], count)
    write_callees(below, calls[name, c], count, depth - 1)
  }
}

function one_module(k, f) {
  if (shape ~ /^wide/) {
    define("main", 3 * n, "", "external")
    for (k = 0; k < n; k++) add_call("main", shape == "wide" ? "f" k : "f0")
    for (k = 0; k < (shape == "wide" ? n : 1); k++) define("f" k, 12, "", "external")
  } else if (shape == "diamond") {
    define("main", 6, "a0 b0", "external")
    for (k = 0; k < 2 * n; k++)
      define((k % 2 ? "b" : "a") int(k / 2), 6, k < 2 * n - 2 ? "a" int(k / 2 + 1) " b" int(k / 2 + 1) : "", "external")
  } else {
    define("main", 5, "f0", "external")
    for (k = 0; k < n; k++) define("f" k, 12, shape == "cycle" || k + 1 < n ? "f" (k + 1) % n : "", "external")
  }
  write_module("a.c")
  if (!flat) write_context("[main]", "main", 1000)
  for (f = 1; f <= functions; f++)
    if (flat) write_context(defined[f], defined[f], 1000)
    else write_callees(defined[f], defined[f], 1000, 1)
}

function shared_functions(m, k, count) {
  for (m = 0; m < n; m++) {
    functions = 0
    define("f" m, 50, "t0 t1 t2 t3 t4 t5 t6 t7 t8 t9", "external")
    for (k = 0; k < 10; k++) define("t" k, 30, "u" k, "once")
    for (k = 0; k < 10; k++) define("u" k, 30, cyclic ? "g" : "", "once")
    if (cyclic && !m) define("g", 50, "t0", "external")
    write_module("m" m ".cpp")
    count = 10 + m % 1000
    write_context(flat ? "f" m : "[f" m "]", "f" m, count)
    if (!flat) write_callees("f" m, "f" m, count, cyclic ? 4 : 2)
  }
  for (k = 2; flat && k <= functions; k++) write_context(defined[k], defined[k], 500 * n)
}

BEGIN {
  facts = out ".json"
  profile = out ".prof"
  flat = sub(/-flat$/, "", shape)
  print "{\"format\":\"inlinesim-facts\",\"version\":1,\"modules\":[" >facts
  cyclic = shape == "sharedcycle"
  if (shape ~ /^shared/) shared_functions()
  else one_module()
  print "]}" >facts
}
