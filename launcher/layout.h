/*
 * The files through which inlinesim and inlinesim-launcher communicate. In the builds of `record` and `tune
 * --run`, $CC is a shim: a script that runs the real compiler through the launcher. The launcher adds
 * inlinesim's flags, which the build may have dropped, and writes a "note" on each command: a folder with its
 * arguments and its output. A compile "bypasses" the launcher if the build names the compiler by its path.
 */
#ifndef LAUNCHER_LAYOUT_H
#define LAUNCHER_LAYOUT_H

/* In the workspace. */
#define WORK_COMPILE_FLAGS "compile.cfg"
#define WORK_LINK_FLAGS "link.cfg"
#define WORK_LAST_FLAGS "last.flags"  /* These come last, and so override the build's own. */
#define WORK_BYPASS_FLAGS "stray.cfg" /* only for the compiles that bypass the launcher */
#define WORK_RUST_FLAGS "rust.flags"
#define WORK_RUST_WRAPPER "wrapper" /* This script runs the one that adds a crate's flags. */
/* clang gets this folder with -B. Its linker shims catch the links that bypass the launcher. */
#define WORK_LINKERS "linkers"
#define WORK_NOTES "notes"
#define WORK_COUNTS                                                                                          \
    "counts" /* An instrumented program counts in this file, which is there only for the workload. */

/* In the folder of notes. The last two are empty files, whose presence is a request to the launcher. */
#define WORK_TAG WORK_NOTES "/mark"           /* the BUILD_TAG option, written when the build starts */
#define WORK_BYPASS_DUMPS WORK_NOTES "/dumps" /* of the compiles that bypass the launcher */
#define WORK_BYPASS_HEADERS WORK_NOTES "/" NOTE_HEADERS /* one list for all those compiles */
#define WORK_WANTS_DUMPS WORK_NOTES "/with-dumps"
#define WORK_WANTS_NO_FOLDING WORK_NOTES "/without-icf"

/* For the native recorder. If the runtime is there, the launcher instruments what it compiles. */
#define WORK_INSTRUMENTER WORK_NOTES "/instrumenter"
#define WORK_RUNTIME WORK_NOTES "/runtime.ll"

/* In a note's folder. Each word of a command is ended by a NUL. */
#define NOTE_ARGUMENTS "arguments" /* the working folder, then the build's own arguments */
#define NOTE_HEADERS "headers"     /* the files that were included, one on each line */
#define NOTE_LINKER "linker"       /* the linker's command, as clang ran it */
#define NOTE_OUTPUT "output"       /* a hard link to what was linked, which the build may go on to rename */
#define NOTE_DUMPS "dumps"         /* the IR, as the sample loader receives it */
#define NOTE_MESSAGES "messages"   /* what the compiler and the linker said, with their remarks */
#define NOTE_REMARKS "remarks"     /* rustc's own folder of remarks */

/*
 * clang ignores -frandom-seed, but records it in each object with the rest of its command, so it can carry a
 * tag. BUILD_TAG is followed by a random text that identifies the build, and NOTE_TAG by the name of the
 * command's note.
 */
#define BUILD_TAG "-frandom-seed=inlinesim-"
#define NOTE_TAG "-frandom-seed=note-"

#endif
