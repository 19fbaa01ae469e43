/*
 * inlinesim-import-with LIBLLVM IMPORTER [ARGUMENT...]: runs the importer on another release of LLVM than the
 * one that it was built for. IMPORTER is a shared object that leaves LLVM's functions undefined. It uses only
 * the C API, whose binary interface LLVM keeps from release to release.
 */
#include <dlfcn.h>
#include <stdio.h>

typedef int main_function(int argc, char **argv);

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("This is a part of inlinesim, which starts it.\n", stderr);
        return 2;
    }
    void *importer = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) ? dlopen(argv[2], RTLD_NOW) : NULL;
    main_function *run = importer ? (main_function *)dlsym(importer, "main") : NULL;
    if (run)
        return run(argc - 2, argv + 2);
    fprintf(stderr, "the importer cannot use %s: %s\n", argv[1], dlerror());
    return 1;
}
