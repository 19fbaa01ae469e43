#include "cli/record/commands.h"

#include "cli/toolchain/shell.h"

#include <math.h>

void commands_parse_run(struct workload_commands *commands, char *argument)
{
    g_ptr_array_add(commands->all, argument);
    commands->of[workload_count(commands) - 1].count++;
}

void commands_parse_workload(struct workload_commands *commands, const struct argp_state *state,
                             const char *argument)
{
    if (commands->all->len && !commands->names.len)
        argp_error(state, "--workload goes before the --run commands that it names");
    g_auto(GStrv) parts = g_strsplit(argument, ":", 2);
    char *end = "";
    double weight = parts[0] && parts[1] ? g_ascii_strtod(parts[1], &end) : 1;
    struct error err;
    if (workloads_add(&commands->names, parts[0] ? parts[0] : "", *end ? NAN : weight, &err))
        commands->of[commands->names.len - 1].first = commands->all->len;
    else
        argp_error(state, "%s", err.message);
}

void commands_parse_end(const struct workload_commands *commands, const struct argp_state *state)
{
    for (unsigned i = 0; i < commands->names.len; i++)
        if (!commands->of[i].count)
            argp_error(state, "give a --run after --workload %s", commands->names.at[i].name);
}

struct workload_commands commands_of_one(const struct workload_commands *commands, unsigned index)
{
    return (struct workload_commands){.all = commands->all, .of = {commands->of[index]}};
}

void commands_append(GString *line, const struct workload_commands *commands)
{
    for (unsigned i = 0; i < workload_count(commands); i++) {
        if (commands->names.len)
            g_string_append_printf(line, " --workload %s:%g", commands->names.at[i].name,
                                   commands->names.at[i].weight);
        for (uint32_t c = commands->of[i].first; c < span_end(commands->of[i]); c++)
            shell_append(g_string_append(line, " --run"), commands->all->pdata[c]);
    }
}
