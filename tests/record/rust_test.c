/* A Cargo project through every command. It needs Rust 1.82 or later, which Debian 12 lacks. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define IN_CRATE "unset RUSTFLAGS RUSTC_WRAPPER; cd \"$T/my crate\" && "

static void write_crate(void)
{
    scratch_file("Cargo.toml", "[package]\nname = 'app'\nversion = '0.1.0'\nedition = "
                               "'2021'\n[dependencies]\nwords = { path = 'words' }\n");
    scratch_file("words.toml", "[package]\nname = 'words'\nversion = '0.1.0'\nedition = '2021'\n");
    scratch_file("lib.rs", "pub fn tally(numbers: &[u64]) -> std::collections::BTreeMap<u64, usize> {\n"
                           "    let mut seen = std::collections::BTreeMap::new();\n"
                           "    for number in numbers { *seen.entry(number % 997).or_insert(0) += 1; }\n"
                           "    seen\n}\n");
    scratch_file("main.rs",
                 "fn main() {\n"
                 "    let count: u64 = std::env::args().nth(1).unwrap().parse().unwrap();\n"
                 "    let mut numbers: Vec<u64> = (0..count).map(|n| n * 7919 % 10007).collect();\n"
                 "    numbers.sort_unstable();\n"
                 "    println!(\"{}\", words::tally(&numbers).len());\n}\n");
    shell_ok("mkdir -p \"$T/my crate\"/{src,words/src} && " IN_CRATE
             "mv ../Cargo.toml . && mv ../main.rs src && "
             "mv ../words.toml words/Cargo.toml && mv ../lib.rs words/src");
}

Test(rust, a_crate_is_recorded_explained_tuned_and_built)
{
    skip_without_cargo();
    write_crate();
    const char *found = shell_ok(
        IN_CRATE
        "inlinesim record --build 'cargo build --release --offline --target-dir \"$INLINESIM_BUILD\"' "
        "--binary release/app --run '$INLINESIM_RUN 60000' --samples 10000 --recorder qemu --out study");
    expect_contains(found, "-O3, ThinLTO within each crate");
    shell_ok(IN_CRATE
             "jq -e '.steps.compile | .compiler > 20 and .by_callee_and_caller > 0.9' study/verify.json");
    cr_expect_str_eq(shell_ok(IN_CRATE "jq -c '[.build.sources[].path]' study/study.json"),
                     "[\"src/main.rs\",\"words/src/lib.rs\"]\n");
    /* The standard library is most of so small a program, and no setting moves it. */
    shell_ok(IN_CRATE "jq -e '.foreign_bytes > 0.8 * .default_text_bytes' study/calibration.json");
    expect_contains(shell_ok(IN_CRATE "inlinesim explain study words::tally --no-flip"), "instructions, ");

    shell_ok(IN_CRATE "inlinesim tune study --goal size --run '$INLINESIM_RUN 900' --builds 2 --points 10 "
                      "--policy cluster:whole=1 "
                      "--tolerance 900 --out tuned && jq -e '.builds[1].measured.size != "
                      ".builds[0].measured.size' tuned/tune.json");
    /* A result's folder may lie anywhere, and gives the code that was measured. */
    shell_ok(
        IN_CRATE
        "inlinesim check tuned && ls tuned/builds/2/*.replay && mkdir 'a b' && mv tuned/builds/2 'a b' && "
        "cargo build --release --offline --target-dir target --config 'a b/2/inlinesim.toml' && "
        "test $(size -A target/release/app | awk '/^\\.text/ {print $2}') = $(jq .builds[1].measured.size "
        "tuned/tune.json)");
}
