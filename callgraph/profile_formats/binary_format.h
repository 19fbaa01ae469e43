/* The constants of LLVM's binary sample profiles. */
#ifndef CALLGRAPH_PROFILE_FORMATS_BINARY_FORMAT_H
#define CALLGRAPH_PROFILE_FORMATS_BINARY_FORMAT_H

/* "SPROF42" and a byte for the format, as one LEB128 number. */
#define MAGIC_TAIL "\xd0\xb1\xf4\xc9\x94\xa8\x53"
#define RAW_MAGIC "\xff\xe5" MAGIC_TAIL
#define COMPACT_BINARY_MAGIC "\x82\xe4" MAGIC_TAIL
#define EXTBINARY_MAGIC "\x84\xe4" MAGIC_TAIL

enum { MAGIC_SIZE = 9, FORMAT_VERSION = 103, SECTION_HEADER_SIZE = 32 };

enum section_type {
    SECTION_SUMMARY = 1,
    SECTION_NAMES = 2,
    SECTION_SYMBOLS = 3,
    SECTION_OFFSETS = 4,
    SECTION_METADATA = 5,
    SECTION_CONTEXTS = 6,
    SECTION_PROFILES = 32,
};

/* The low half of a section's flags is common to every type of section; the high half depends on its type. */
enum { SECTION_COMPRESSED = 1 };
enum {
    SUMMARY_PARTIAL = 1,
    SUMMARY_CONTEXT_SENSITIVE = 2,
    SUMMARY_FS_DISCRIMINATORS = 4,
    SUMMARY_PREINLINED = 16,
    SUMMARY_VTABLES = 32,
};
enum { NAMES_HASHED = 1, NAMES_FIXED_LENGTH = 2, NAMES_UNIQUE = 4 };
enum { OFFSETS_ORDERED = 1 };
enum { METADATA_CHECKSUMS = 1, METADATA_ATTRIBUTES = 2 };

#endif
