#include "notebooks-export/builds/clang_files.h"

#include "sim/study/study_flags.h"

/*
 * -O2 is only a default, which the build's own level overrides. The warning that is switched off is for a
 * function that has samples but no line information.
 */
char *common_flags(char *const *study_flags)
{
    GString *out = g_string_new("-O2\n-Wno-backend-plugin\n");
    for (; *study_flags; study_flags++) {
        flags_append_quoted(out, *study_flags);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

/* clang ignores -frandom-seed, but caches hash it. */
char *flags_with_plan_tag(const char *flags, const char *digest)
{
    return g_strdup_printf("%s-frandom-seed=plan-%s\n", flags, digest);
}

enum study_probes plan_probes(const struct build_plan *plan)
{
    return study_recorded_build(plan->study) && plan->profile ? plan->study->build.probes : PROBES_LEFT;
}

static GString *relocatable_flags(const struct build_plan *plan, enum lto_step step)
{
    g_autofree char *profile = g_build_filename("<CFGDIR>", plan->profile, NULL);
    g_autofree char *flags = export_flags(plan->export, profile, "<CFGDIR>", step);
    GString *text = g_string_new(flags);
    g_string_replace(text, "\\<CFGDIR\\>", "<CFGDIR>", 0);
    /*
     * Inside a configuration, clang would put its own folder before the path of a --config, so "@" is used.
     */
    g_string_replace(text, "--config=<CFGDIR>/", "@", 0);
    return text;
}

/*
 * ThinLTO's cache ignores -plugin-opt, and would reuse code that was made with other options. So a digest of
 * the link's options goes into each object's debug information, which changes its cache key.
 */
static char *cache_tag(const struct build_plan *plan, const char *link)
{
    if (plan->testbed->build.lto != LTO_THIN)
        return g_strdup("");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, link, -1);
    return g_strdup_printf("-Xclang -dwarf-debug-flags -Xclang inlinesim=%.16s\n", digest);
}

/*
 * clang looks for a precompiled header only at the first -include that its driver sees. So ours goes straight
 * to the preprocessor, and the user's stays the first.
 */
#define INCLUDE_STAMP "-Xpreprocessor -include -Xpreprocessor <CFGDIR>/" STAMP "\n"

char *clang_compile_config(const struct build_plan *plan, const char *link_config)
{
    if (!plan->profile) {
        g_autofree char *common = common_flags((char *[]){NULL});
        return g_strconcat(common, INCLUDE_STAMP, NULL);
    }
    char *probes[] = {plan->testbed->profile->probe_based ? STUDY_PROBES_FLAG : NULL, NULL};
    const struct study_build *recorded = study_recorded_build(plan->study);
    char *const *needed = recorded ? recorded->flags : probes;
    g_autofree char *common = common_flags(needed);
    g_autoptr(GString) own = relocatable_flags(plan, AT_COMPILE);
    g_autofree char *tag = cache_tag(plan, link_config);
    /*
     * Unlike the driver's option, this one overrides the user's. It is not in clang.flags, where it would
     * stop sccache from caching.
     */
    const char *unverified = plan->export->levels.marks ? "-Xclang -disable-llvm-verifier\n" : "";
    return g_strconcat(common, own->str, unverified, tag, INCLUDE_STAMP, NULL);
}

/* -plugin-opt is used because, unlike -mllvm, it works with every linker that -flto can use. */
static GString *lto_flags(const struct build_plan *plan)
{
    enum lto lto = plan->testbed->build.lto;
    if (lto == LTO_NONE)
        return g_string_new("# Without LTO, the link inlines nothing.\n");
    GString *text = relocatable_flags(plan, AT_LINK);
    g_string_replace(text, "-Wl,-mllvm,", "-Xlinker -plugin-opt=", 0);
    g_string_replace(text, "-Xlinker -mllvm=", "-Xlinker -plugin-opt=", 0);
    return g_string_prepend(text, lto == LTO_THIN ? "-flto=thin\n" : "-flto=full\n");
}

/* clang puts -T after the linker's other options, so a script among those can still discard more. */
char *clang_link_config(const struct build_plan *plan)
{
    if (!plan->profile)
        return g_strdup("# The link is left as it is.\n");
    GString *text = lto_flags(plan);
    enum study_probes probes = plan_probes(plan);
    if (probes != PROBES_LEFT)
        g_string_append_printf(text, "-T <CFGDIR>/%s\n",
                               probes == PROBES_DISCARDED ? NO_PROBES_SCRIPT : PROBES_SCRIPT);
    return g_string_free(text, FALSE);
}

/*
 * ccache and sccache do not read configuration files. They hash the preprocessed source, sccache without line
 * markers, so the digest must survive preprocessing. An unknown pragma does, and does no harm: `module;` may
 * still follow it, and in a linker script it is a comment.
 */
char *clang_stamp(const char *everything)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, everything, -1);
    return g_strdup_printf(
        "/* Written by inlinesim. Each compile includes this, so that another plan causes a rebuild. */\n"
        "#ifndef __ASSEMBLER__\n"
        "#pragma clang diagnostic push\n"
        "#pragma clang diagnostic ignored \"-Wunknown-pragmas\"\n"
        "#pragma inlinesim plan_%.16s\n"
        "#pragma clang diagnostic pop\n"
        "#endif\n",
        digest);
}
