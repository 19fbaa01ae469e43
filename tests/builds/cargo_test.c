/* A changed plan reaches a crate whatever gives Cargo its flags and wrappers, or the build stops. */
#include "tests/support/plans.h"

#include <criterion/criterion.h>

#define IN_CRATE                                                                                             \
    IN_SCRATCH "unset RUSTC RUSTFLAGS CARGO_ENCODED_RUSTFLAGS RUSTC_WRAPPER RUSTC_WORKSPACE_WRAPPER "        \
               "CARGO_TARGET_DIR && "
#define BUILD "cargo build --offline "
#define WITH_PLAN "--config \"it's #1, a plan/inlinesim.toml\" "

/* Exports a plan that inlines all, and one that inlines nothing. Their files are older than any build. */
static void write_crate(void)
{
    skip_without_cargo();
    scratch_file("Cargo.toml", "[package]\nname = 'app'\nversion = '0.1.0'\nedition = '2021'\n"
                               "[lib]\npath = 'lib.rs'\n"
                               "[profile.release]\ncodegen-units = 1\nlto = 'off'\n"
                               "[profile.dev]\nopt-level = 2\n");
    scratch_file("lib.rs", "macro_rules! five { ($e:expr) => {{ $e; $e; $e; $e; $e; }} }\n"
                           "fn leaf(x: u32) { five!(five!(five!(std::hint::black_box(x)))); }\n"
                           "pub fn root(x: u32) { leaf(x); leaf(x + 1) }\n");
    shell_ok("jq '.modules[].rust = true' datasets/tiny/facts.json >$T/facts.json && cp "
             "datasets/tiny/profile.prof $T/p");
    shell_ok(IN_CRATE
             "mkdir .cargo && for threshold in 0 9000; do "
             "inlinesim export p --program facts.json --set inline-threshold=$threshold "
             "--out \"$threshold/it's #1, a plan\" && touch -d 2001-01-01 $threshold/*/* || exit; done");
}

/* `before` ends with variables for Cargo. */
static bool leaf_stays(unsigned threshold, const char *before, const char *options)
{
    return strstr(shell_ok(IN_CRATE "rm -rf it* && cp -pr %u/* . && %s " BUILD "--release %s && "
                                    "nm target/release/libapp.rlib 2>&1",
                           threshold, before, options),
                  "leaf");
}

Test(cargo, each_source_of_flags_lets_another_plan_through)
{
    write_crate();
    static const char *const sources[] = {
        "",
        "RUSTFLAGS=-Cforce-frame-pointers=no",
        "CARGO_ENCODED_RUSTFLAGS=-Cforce-frame-pointers=yes",
        "RUSTC_WRAPPER=",
        "RUSTC=$(command -v rustc)",
        "echo 'build.rustflags = \"--cfg=a\"' >.cargo/config.toml &&",
        "echo 'build.rustflags = [\"--cfg=b\"]' >.cargo/config.toml &&",
        "echo 'target.\"cfg(all())\".rustflags = [\"--cfg=c\"]' >.cargo/config.toml &&",
        "echo 'build.rustc-wrapper = \"false\"' >.cargo/config.toml &&"};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        cr_expect(leaf_stays(0, sources[i], WITH_PLAN), "%s", sources[i]);
        cr_expect(!leaf_stays(9000, sources[i], WITH_PLAN), "%s", sources[i]);
    }
}

Test(cargo, a_first_plan_rebuilds_once_and_keeps_the_names_of_symbols)
{
    write_crate();
    /* Each symbol's name holds a digest of this option. */
#define METADATA "--release -v 2>&1 | grep -o 'metadata=[0-9a-f]*'"
    const char *without = shell_ok(IN_CRATE "cp -pr 9000/* . && " BUILD METADATA);
    cr_expect_str_eq(shell_ok(IN_CRATE BUILD WITH_PLAN METADATA), without);
    if (shell("cargo -V | grep '^cargo 1[.]8[23][.]'").status)
        expect_contains(shell_ok(IN_CRATE BUILD "--release -v " WITH_PLAN "2>&1"), "Fresh");
    expect_contains(shell_ok(IN_CRATE BUILD WITH_PLAN "&& nm target/debug/libapp.rlib 2>&1"), "leaf");
}

Test(cargo, a_wrapper_that_would_lose_the_plan_stops_the_build)
{
    write_crate();
    sccache_start();
    cr_expect(leaf_stays(9000, "RUSTC_WRAPPER=sccache", ""));
    static const char *const causes[][2] = {{"RUSTC_WRAPPER=env", "$RUSTC_WRAPPER is set"},
                                            {"RUSTC_WRAPPER=sccache", "$RUSTC_WRAPPER is set"},
                                            {"RUSTC_WORKSPACE_WRAPPER=", "workspace wrapper"},
                                            {"CARGO_BUILD_RUSTC_WORKSPACE_WRAPPER=env", "workspace wrapper"},
                                            {"cp 0/*/inlinesim.toml it*/ &&", "another plan"}};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        struct output stopped = shell(IN_CRATE "%s " BUILD "--release " WITH_PLAN, causes[i][0]);
        cr_expect_neq(stopped.status, 0, "%s", causes[i][0]);
        expect_contains(stopped.err, causes[i][1]);
    }
    sccache_stop();
}
