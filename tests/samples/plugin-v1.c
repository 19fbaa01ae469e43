/*
 * A plugin with version 1 of the interface written out, as one built against an old header has it.
 * It calls every function, and fails with the number of the first line whose result is not that for
 * datasets/tiny.
 */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct api {
    uint32_t size;
    uint32_t (*candidates)(void *);
    int (*is_open)(void *, uint32_t);
    uint32_t (*parent)(void *, uint32_t);
    const char *(*caller)(void *, uint32_t), *(*callee)(void *, uint32_t);
    double (*feature)(void *, uint32_t, int), (*total)(void *, int);
    int (*accept)(void *, uint32_t, int);
    void (*refuse)(void *, uint32_t);
    uint32_t (*checkpoint)(void *);
    void (*rollback)(void *, uint32_t);
};

#define TEXT(number) #number
#define LINE(number) "wrong at line " TEXT(number)
#define EXPECT(condition)                                                                                    \
    if (!(condition))                                                                                        \
    return LINE(__LINE__)

static const char *choose(const struct api *api, void *run, const double *param)
{
    static const double leaf[] = {1000, 75, 18, 1, 22, 22, 1, 20, 1000, 0, 1, 1, 0, 1, 0, 0, 1, 0, 0, 0};
    EXPECT(api->size >= sizeof *api && api->candidates(run) == 4);
    EXPECT(!strcmp(api->caller(run, 3), "loop") && !strcmp(api->callee(run, 3), "leaf"));
    for (int i = 0; i < 20; i++)
        EXPECT(api->feature(run, 3, i) == leaf[i]);
    EXPECT(api->total(run, 0) == 72 && api->total(run, 1) == 72 && api->total(run, 2) == 1012);

    uint32_t start = api->checkpoint(run);
    EXPECT(api->accept(run, 3, 0) && !api->is_open(run, 3) && !api->accept(run, 3, 0));
    EXPECT(api->total(run, 0) == 70 && api->total(run, 3) == 1000);
    uint32_t middle = api->checkpoint(run);
    EXPECT(api->accept(run, 2, 0) && api->total(run, 3) == 1 && api->parent(run, 4) == 2);
    api->rollback(run, middle);
    EXPECT(api->accept(run, 2, 1) && api->total(run, 3) == 1001 && api->candidates(run) == 4);
    api->rollback(run, start);
    EXPECT(api->is_open(run, 3) && api->total(run, 0) == 72 && api->parent(run, 3) == UINT32_MAX);

    api->refuse(run, 0);
    api->accept(run, (uint32_t)param[0], 0);
    return NULL;
}

static const struct {
    const char *name;
    double initial, min, max;
    int whole;
    const char *help;
} params[] = {{"take", 1, 0, 100, 1, "the candidate to inline"}};

const struct {
    uint32_t version;
    const char *summary;
    const void *params;
    uint32_t param_count;
    const char *(*run)(const struct api *, void *, const double *);
} inlinesim_plugin = {1, "checks the interface", params, 1, choose};
