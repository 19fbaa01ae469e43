/* Any bytes come out of a picture as the text that went in. */
#include "notebooks-export/pictures/picture.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static const char *drawn(const char *text, enum picture_format format)
{
    g_autoptr(Picture) picture = picture_new("test");
    struct picture_item *cluster = picture_cluster(picture);
    struct picture_item *node = picture_node(cluster);
    picture_label(node, "%s", text);
    picture_tooltip(node, "%s", text);
    picture_label(picture_edge(picture->graph, node, picture_node(picture->graph)), "%s", text);
    GString *out = g_string_new(NULL);
    struct error err;
    cr_assert(picture_write(out, picture, format, &err), "%s", err.message);
    return keep(g_string_free(out, FALSE));
}

/* The node's label and tooltip, as an XML parser reads them. */
static const char *read_back(const char *svg_command)
{
    return shell_ok("%s | /usr/bin/python3 -c 'import sys, xml.etree.ElementTree as E; "
                    "a = E.parse(sys.stdin.buffer).find(\".//{*}a\"); "
                    "sys.stdout.buffer.write((a.find(\"{*}text\").text + \"|\" + "
                    "a.get(\"{http://www.w3.org/1999/xlink}title\")).encode())'",
                    svg_command);
}

Test(picture, labels_and_tooltips_stay_text)
{
    static const char *const texts[] = {"<b>x</b>", "a\"];evil[\"",      "\\N\\G\\l\\n",
                                        "end\\",    "&lt;&nosuch;&#38;", "{a|b}%s é"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *twice = keep(g_strdup_printf("%s|%s", texts[i], texts[i]));
        shell_ok("rm -f $T/a.*");
        scratch_file("a.dot", drawn(texts[i], PICTURE_DOT));
        scratch_file("a.svg", drawn(texts[i], PICTURE_SVG));
        cr_expect_str_eq(read_back("dot -Tsvg $T/a.dot"), twice);
        cr_expect_str_eq(read_back("cat $T/a.svg"), twice);
    }
}

Test(picture, bad_bytes_and_endless_text_still_give_a_valid_file)
{
    scratch_file("a.dot", drawn("\x01\xff\xef\xbf\xbf", PICTURE_DOT));
    cr_expect_str_eq(read_back("dot -Tsvg $T/a.dot"), "?\uFFFD?|?\uFFFD?");
    scratch_file("a.dot", drawn(keep(g_strnfill(100000, '&')), PICTURE_DOT));
    expect_contains(read_back("dot -Tsvg $T/a.dot"), "&&&...");
}

Test(picture, only_mangled_names_are_shortened)
{
    static const char *const cases[][2] = {
        {"_ZNSt6vectorIiSaIiEE9push_backERKi", "vector::push_back"},
        {"_ZN12_GLOBAL__N_13runEv.llvm.12", "run"},
        {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "std::operator<<"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda#1}::operator()"},
        {"_ZN1a4nameB5cxx11Ev", "a::name"},
        {"_ZN3BoxIiE3setIcTnNSt9enable_ifILb1EiE4typeELi0EEEvT_", "Box::set"},
        {"-[Pen move:]", "-[Pen move:]"},
        {"pkg.(*T).Run<int>", "pkg.(*T).Run<int>"},
        {"a_very_long_name_of_a_plain_c_function", "a_very_long_name_of_a_plain_c_\nfunction"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(keep(picture_name(cases[i][0], false)), cases[i][1]);
}

Test(picture, the_drawer_refuses_what_is_no_description)
{
    static const char *const inputs[] = {
        "", "[]", "{\"name\": \"a\", \"items\": [{\"kind\": \"edge\", \"from\": 0, \"to\": 7}]}",
        "{\"name\": \"a\", \"items\": [{\"kind\": \"node\", \"attributes\": {\"label\": 1}}]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        struct output result = shell("inlinesim-draw svg <<<'%s'", inputs[i]);
        cr_expect_eq(result.status, 1, "%s", inputs[i]);
        expect_contains(result.err, "no description of a picture");
    }
    cr_expect_eq(shell("inlinesim-draw gif </dev/null").status, 2);
}
