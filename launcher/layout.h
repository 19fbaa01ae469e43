/*
 * The files through which inlinesim and its launcher talk. The launcher stands for the compiler in the builds
 * of `record` and `tune --run`. It adds inlinesim's flags where the build has dropped them, and keeps a
 * folder of notes on each command. A compile is "stray" if the build names the compiler by its path, and so
 * goes round the launcher.
 */
#ifndef LAUNCHER_LAYOUT_H
#define LAUNCHER_LAYOUT_H

/* In the workspace. */
#define WORK_COMPILE_FLAGS "compile.cfg"
#define WORK_LINK_FLAGS "link.cfg"
#define WORK_LAST_FLAGS "last.flags"  /* These win over the build's own. */
#define WORK_BYPASS_FLAGS "stray.cfg" /* only for the compiles that go round the launcher */
#define WORK_RUST_FLAGS "rust.flags"
#define WORK_RUST_WRAPPER "wrapper" /* It runs the script that adds a crate's flags. */
/* Given with -B, this folder has stand-ins for the links that go round the launcher. */
#define WORK_LINKERS "linkers"
#define WORK_NOTES "notes"

/* Beside the notes' folders. */
#define WORK_TAG WORK_NOTES "/mark" /* the option that marks this build's objects, written as it starts */
#define WORK_BYPASS_DUMPS WORK_NOTES "/dumps"           /* of the compiles that go round the launcher */
#define WORK_BYPASS_HEADERS WORK_NOTES "/" NOTE_HEADERS /* of all of those together */
#define WORK_WANTS_DUMPS WORK_NOTES "/with-dumps"
#define WORK_WANTS_NO_FOLDING WORK_NOTES "/without-icf"

/* In a note's folder. Each word of a command is ended by a NUL. */
#define NOTE_ARGUMENTS "arguments" /* the working folder, then the build's own arguments */
#define NOTE_HEADERS "headers"     /* the files that were included, one on each line */
#define NOTE_LINKER "linker"       /* the linker's command, as clang ran it */
#define NOTE_OUTPUT "output"       /* a hard link to what was linked, which the build may go on to rename */
#define NOTE_DUMPS "dumps"         /* the IR, as the sample loader receives it */
#define NOTE_MESSAGES "messages"   /* what the compiler and the linker said, with their remarks */
#define NOTE_REMARKS "remarks"     /* rustc's own folder of remarks */

/*
 * clang ignores this option, but records it in each object with the rest of its command. One mark tells the
 * build by a random text, and the other the command by the name of its note's folder.
 */
#define BUILD_TAG "-frandom-seed=inlinesim-"
#define NOTE_TAG "-frandom-seed=note-"

#endif
