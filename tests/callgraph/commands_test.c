/* Reading the commands of compilers and linkers. */
#include "callgraph/compiler/clang_command.h"
#include "callgraph/compiler/rustc_command.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static struct clang_command *read_line(const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    return clang_command_read(words, scratch_path(""));
}

static const char *joined(GStrv words)
{
    const char *text = words ? keep(g_strjoinv("|", words)) : "(none)";
    g_strfreev(words);
    return text;
}

Test(commands, a_response_file_is_split_as_clang_splits_it)
{
    static const char text[] = "\xef\xbb\xbf-DA='x y'\r\n\"b c.c\"  d\\ e\n";
    cr_expect_str_eq(joined(words_of_response(text, sizeof text - 1)), "-DA=x y|b c.c|d e");
    char *odd[] = {"a b", "c\\d", "'\"", "e\nf", NULL};
    const char *written = keep(words_to_response(odd));
    cr_expect_str_eq(joined(words_of_response(written, strlen(written))), "a b|c\\d|'\"|e\nf");
}

Test(commands, response_files_nest_and_a_circle_ends)
{
    scratch_file("outer", "-O3 @inner @missing");
    scratch_file("inner", "-c a.c");
    scratch_file("self", "@self");
    g_autoptr(ClangCommand) command = read_line("@outer @self");
    cr_expect_str_eq(joined(g_strdupv(command->words)), "-O3|-c|a.c|@missing|@self");
    cr_expect(command->step == CLANG_COMPILE && command->level == '3');
}

Test(commands, the_step_is_told_by_options_and_not_by_their_values)
{
    static const struct {
        const char *line;
        enum clang_step step;
        guint sources;
    } cases[] = {{"a.c b.cpp", CLANG_LINK, 2},
                 {"a.o -Xlinker -E -o -c", CLANG_LINK, 0},
                 {"-c a.c -MD -MF a.d -MT b.c", CLANG_COMPILE, 1},
                 {"-x c++-header all -o all.pch", CLANG_COMPILE, 1},
                 {"all.h", CLANG_COMPILE, 1},
                 {"-c -x c a.txt -x none b.S", CLANG_COMPILE, 1},
                 {"-c -- -a.c", CLANG_COMPILE, 1},
                 {"-E a.c -o a.i", CLANG_QUERY, 1},
                 {"-Wl,--version", CLANG_QUERY, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ClangCommand) command = read_line(cases[i].line);
        cr_expect(command->step == cases[i].step && command->sources->len == cases[i].sources, "%s",
                  cases[i].line);
    }
}

Test(commands, only_the_linkers_own_options_are_taken_out)
{
    static const char *const cases[][2] = {{"a.o -Xlinker -s -o app", "a.o|-o|app"},
                                           {"-s a.o -Wl,-O1,--strip-all", "a.o|-Xlinker|-O1"},
                                           {"a.o -Wl,--icf -Wl,safe", "a.o"},
                                           {"a.o -o -s -Wl,-soname,-s -Wl,--icf=none -static", "(none)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ClangCommand) command = read_line(cases[i][0]);
        cr_expect_str_eq(joined(clang_command_without(command, LINK_STRIPS | LINK_FOLDS)), cases[i][1]);
    }
}

Test(commands, a_link_is_read_from_clangs_jobs)
{
    g_autoptr(LinkCommand) link = link_command_of_jobs(
        "clang version 19\n (in-process)\n \"/bin/clang\" -cc1 -o a.o\n"
        " \"/no/ld.gold\" -o \"my app\" -plugin-opt=O3 -O1 -plugin-opt=thinlto -mllvm -a=1 "
        "-plugin-opt=-b=2 --gc-sections --no-gc-sections -shared\n \"/bin/objcopy\" a b\n",
        NULL);
    cr_assert(link);
    cr_expect_str_eq(link->output, "my app");
    cr_expect(link->lto_level == '3' && link->told_of_lto && link->exports_all);
    cr_expect(!link->gc_sections && !link->takes_a_script && !link->strips);
    cr_assert_eq(link->llvm_options->len, 2);
    cr_expect_str_eq(link->llvm_options->pdata[1], "-b=2");
}

Test(commands, rustc_spells_an_option_in_several_ways)
{
    g_auto(GStrv) words = g_strsplit(
        "--crate-name=app -C opt_level=2 --codegen lto --out-dir out -Cextra-filename=-1", " ", -1);
    cr_expect_str_eq(rustc_option(words, "opt-level"), "2");
    cr_expect_str_eq(rustc_option(words, "lto"), "");
    cr_expect_null(rustc_option(words, "codegen-units"));
    cr_expect_str_eq(keep(rustc_output(words, ".d")), "out/app-1.d");
    cr_expect(rustc_optimises_crate(words));
}
