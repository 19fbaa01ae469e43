/* The three commands, with each build system, in a path with a space. */
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static long text_bytes(const char *binaries)
{
    return strtol(shell_ok(IN_PROJECT "size -A %s | awk '/^\\.text/ {sum += $2} END {print sum}'", binaries),
                  NULL, 10);
}

/* `setup` runs before each command, and `release` leaves `binaries`. */
static void expect_three_commands(const char *setup, const char *build, const char *release,
                                  const char *binaries)
{
    shell_ok(COPY_PROJECT " && " IN_PROJECT "find . -type f | sort | xargs -d '\\n' md5sum >$T/before");
    const char *found = shell_ok(
        IN_PROJECT "%s && " RECORD "--build '%s' --binary main --run '$INLINESIM_RUN 30'", setup, build);
    expect_contains(found, "100.0% of samples matched");
    cr_expect_str_eq(
        shell_ok(IN_PROJECT "jq '.steps.compile | .compiler > 0 and .agreement == 1' study/verify.json"),
        "true\n");
    cr_expect(!strstr(shell_ok(IN_PROJECT "inlinesim import study/program.facts -o -"),
                      "only_in_the_other_program"));
    expect_contains(shell_ok(IN_PROJECT "jq -c '[.build.sources[].path]' study/study.json"),
                    "[\"lib/numbers.c\",\"lib/sort.c\",\"lib/sort.h\",\"main.c\"]");

    /* With this tolerance, any smaller build wins. */
    const json_t *result =
        shell_json(IN_PROJECT "%s && " QUICK_TUNE "--run '$INLINESIM_RUN 3' --builds 2 --tolerance 200 "
                              "--format json | jq '[.builds[0], .result | .measured.size]'",
                   setup);
    json_int_t usual = json_integer_value(json_array_get(result, 0)),
               best = json_integer_value(json_array_get(result, 1));
    cr_expect_lt(best, usual);
    shell_ok(
        IN_PROJECT
        "md5sum -c $T/before && test $(find . -type f ! -path './study/*' ! -path './tuned/*' | wc -l) = "
        "$(wc -l <$T/before)");

    /* The result is used from another checkout, as after a commit. */
    shell_ok(
        "cd $T && mv 'my project' first && mkdir 'my project' && cp -r first/. 'my project' && rm -r first");
    shell_ok(IN_PROJECT "rm -r study tuned/builds && %s && %s", setup, release);
    cr_expect_eq(text_bytes(binaries), best);
    shell_ok(IN_PROJECT
             "for file in %s; do strip $file -o $T/stripped && size -A $T/stripped >$T/sections && "
             "! grep pseudo_probe $T/sections || exit; done",
             binaries);
}

/* Another plan, with no other change, must reach the binary. */
static void expect_rebuild(const char *rebuild, const char *binary)
{
    long before = text_bytes(binary);
    shell_ok(IN_PROJECT
             "sed -i '/-mllvm\\|plugin-opt/d; s/^-fprofile-sample-use.*/-fno-inline/' tuned/*.cfg && "
             "echo '/* another */' >tuned/inlinesim-plan.h && %s",
             rebuild);
    cr_expect_neq(text_bytes(binary), before);
}

#define CMAKE(options) "cmake -B \"$INLINESIM_BUILD\" " options " && cmake --build \"$INLINESIM_BUILD\""
#define CMAKE_RELEASE(options)                                                                               \
    "CC=clang-19 cmake -B release " options                                                                  \
    " -DCMAKE_PROJECT_INCLUDE=\"$PWD/tuned/inlinesim.cmake\" && cmake --build release"

Test(build_systems, cmake_with_thin_lto)
{
    skip_if_sanitized();
    expect_three_commands("export CFLAGS='-O3 -flto=thin' LDFLAGS=-fuse-ld=lld", CMAKE(""), CMAKE_RELEASE(""),
                          "release/main");
    expect_rebuild("cmake --build release", "release/main");
    struct output with_gcc =
        shell(IN_PROJECT "CC=gcc cmake -B wrong -DCMAKE_PROJECT_INCLUDE=\"$PWD/tuned/inlinesim.cmake\"");
    cr_expect_neq(with_gcc.status, 0);
    expect_contains(with_gcc.err, "CC=clang-19");
}

Test(build_systems, cmake_with_a_shared_library)
{
    expect_three_commands("true", CMAKE("-DBUILD_SHARED_LIBS=ON"), CMAKE_RELEASE("-DBUILD_SHARED_LIBS=ON"),
                          "release/main release/libsort.so");
}

/* The library's hot functions would all be inlined into the program, if there were one link. Their names have
 * a "_". */
static void expect_two_links(const char *lto)
{
    shell_ok(COPY_PROJECT
             " && " IN_PROJECT
             "echo '{ global: sort_numbers; draw_number; count_digits; local: *; };' >lib.map && "
             "echo 'int unlisted(void) { return 1; }' >>lib/sort.c && "
             "echo 'target_link_options(sort PRIVATE \"-Wl,--version-script=${CMAKE_SOURCE_DIR}/lib.map\")' "
             ">>CMakeLists.txt && "
             "export CFLAGS='-O2 -flto=%s' LDFLAGS=-fuse-ld=lld && " RECORD
             "--build '%s' --binary main --run '$INLINESIM_RUN 30'",
             lto, CMAKE("-DBUILD_SHARED_LIBS=ON"));
    cr_expect_str_eq(
        shell_ok(IN_PROJECT "inlinesim import study/program.facts -o - | jq -c '[.modules[].binary] | sort'"),
        "[\"libsort.so\",\"libsort.so\",\"main\"]\n");
    /* As the samples fall, the loader may leave nothing to the CGSCC inliner, whose check is then null. */
    cr_expect_str_eq(
        shell_ok(
            IN_PROJECT
            "jq -c '[., .cleanup | values | .divergences[].callee | select(test(\"_\"))]' study/verify.json"),
        "[]\n");
    for (const char *const *policy = (const char *const[]){"llvm", "cluster", NULL}; *policy; policy++)
        cr_expect_str_eq(shell_ok(IN_PROJECT "inlinesim run study --policy %s --format json | jq -c "
                                             "'[.decisions[], .cleanup_decisions[] | "
                                             "select(.inlined and .callee == \"draw_number\")]'",
                                  *policy),
                         "[]\n");
    cr_expect_str_eq(shell_ok(IN_PROJECT
                              "inlinesim run study --format json | jq -c '[.functions[] | "
                              "select(.text_bytes > 0).name | select(test(\"unlisted|_\"))] | sort'"),
                     "[\"count_digits\",\"draw_number\",\"sort_numbers\"]\n");
}

Test(build_systems, a_shared_library_has_a_thin_link_of_its_own)
{
    expect_two_links("thin");
}

Test(build_systems, a_shared_library_has_a_full_link_of_its_own)
{
    expect_two_links("full");
}

Test(build_systems, meson_with_thin_lto)
{
    skip_if_sanitized();
    expect_three_commands("export CFLAGS=-flto=thin LDFLAGS=-fuse-ld=lld",
                          "meson setup \"$INLINESIM_BUILD\" && ninja -C \"$INLINESIM_BUILD\"",
                          "meson setup --native-file tuned/inlinesim.ini release && ninja -C release",
                          "release/main");
    expect_rebuild("ninja -C release", "release/main");
}

Test(build_systems, autotools)
{
    skip_if_sanitized();
    expect_three_commands("export CC=clang-19",
                          "cp -r . \"$INLINESIM_BUILD\" && cd \"$INLINESIM_BUILD\" && "
                          "if [ -d ../../configured ]; then cp -pr ../../configured/. .; else autoreconf -i "
                          "&& cp -pr . ../../configured; fi && "
                          "./configure && make",
                          "cp -pr $T/configured/. . && ./configure && make -f Makefile -f tuned/inlinesim.mk",
                          "main");
    expect_rebuild("make -f Makefile -f tuned/inlinesim.mk", "main");
}

Test(build_systems, plain_make_with_thin_lto)
{
    skip_if_sanitized();
    expect_three_commands("export LTO='-flto=thin -fuse-ld=lld'",
                          "cp -r . \"$INLINESIM_BUILD\" && make -C \"$INLINESIM_BUILD\" -f plain.mk",
                          "make -f plain.mk -f \"$PWD/tuned/inlinesim.mk\"", "main");
    expect_rebuild("make -f plain.mk -f \"$PWD/tuned/inlinesim.mk\"", "main");
}
