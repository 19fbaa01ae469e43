#include "tests/support/plans.h"

#include <criterion/criterion.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

void write_program(const char *flags)
{
    scratch_file("a.c", "int leaf(int), twig(int);\n"
                        "static volatile int sink;\n"
                        "#define TEN(x) x x x x x x x x x x\n"
                        "int leaf(int x) { TEN(TEN(TEN(sink += x;))) return x; }\n"
                        "int twig(int x) { TEN(TEN(TEN(sink ^= x;))) return x; }\n"
                        "int main(int n, char **v) { int s = 0; (void)v;\n"
                        " s += leaf(n);\n"
                        " s += twig(n);\n"
                        " return s != 2; }\n");
    scratch_file("p", "main:2000:1\n 1: 1000 leaf:1000\n 2: 1000 twig:1000\n"
                      "leaf:1000:1000\n 0: 1000\ntwig:1000:1000\n 0: 1000\n");
    scratch_file("force-leaf", "force main:1 @ leaf\n");
    scratch_file("force-twig", "force main:2 @ twig\n");
    shell_ok(IN_SCRATCH "clang-19 -O2 %s -fprofile-sample-use=p -mllvm -print-before=sample-profile "
                        "-mllvm -ir-dump-directory=ir -c a.c -o dumped && inlinesim import ir -o facts.json",
             flags);
}

bool calls_leaf(const char *binary)
{
    const char *code = shell_ok(IN_SCRATCH "llvm-objdump-19 -dr --disassemble-symbols=main %s", binary);
    cr_assert(strstr(code, "<main>:"), "%s has no main", binary);
    return strstr(code, "leaf");
}

static unsigned free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert(listener >= 0 && !bind(listener, (struct sockaddr *)&address, size) &&
              !getsockname(listener, (struct sockaddr *)&address, &size));
    close(listener);
    return ntohs(address.sin_port);
}

void sccache_start(void)
{
    g_setenv("SCCACHE_SERVER_PORT", keep(g_strdup_printf("%u", free_port())), TRUE);
    g_setenv("SCCACHE_DIR", scratch_path("sccache"), TRUE);
    g_setenv("SCCACHE_CONF", scratch_file("sccache.toml", ""), TRUE);
    g_setenv("SCCACHE_IDLE_TIMEOUT", "120", TRUE);
    /* --start-server sometimes fails, as the server reports back before its client listens. This starts the
     * server alone. */
    shell_ok("SCCACHE_START_SERVER=1 sccache </dev/null >$T/sccache.log 2>&1 && "
             "until (: </dev/tcp/127.0.0.1/$SCCACHE_SERVER_PORT) 2>/dev/null; do ((SECONDS < 60)) && sleep "
             "0.01 || exit; done");
}

void sccache_stop(void)
{
    shell_ok("sccache --stop-server");
}
