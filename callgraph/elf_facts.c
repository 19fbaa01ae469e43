/* Reads symbols, pseudo-probe descriptors and debug strings from an ELF file. */
#include "callgraph/elf/facts.h"

#include "callgraph/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

struct reader {
    struct elf_facts *facts;
    Elf *elf;
    const char *path;
    struct error *err;
};

bool elf_recognise(const void *data, size_t size)
{
    return size >= SELFMAG && !memcmp(data, ELFMAG, SELFMAG);
}

struct elf_facts *elf_facts_new(void)
{
    struct elf_facts *facts = g_new0(struct elf_facts, 1);
    facts->functions = ARRAY_OF(struct elf_function);
    facts->names = g_ptr_array_new();
    facts->strings = g_string_chunk_new(1 << 16);
    return facts;
}

void elf_facts_free(struct elf_facts *facts)
{
    g_array_unref(facts->functions);
    g_ptr_array_unref(facts->names);
    g_string_chunk_free(facts->strings);
    g_free(facts);
}

static bool damaged(const struct reader *in, const char *part)
{
    int code = elf_errno();
    return error_at(in->err, in->path, 0, "cannot read the %s: %s", part,
                    code ? elf_errmsg(code) : "it is corrupt or cut short");
}

/* A copy of a section's bytes, with a zero after them. NULL on failure. */
static const char *copy_section(const struct reader *in, Elf_Scn *section, size_t *size)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return NULL;
    GElf_Chdr packing;
    if (header.sh_flags & SHF_COMPRESSED &&
        (!gelf_getchdr(section, &packing) || packing.ch_size > FILE_SIZE_LIMIT ||
         elf_compress(section, 0, 0) < 0))
        return NULL;
    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf)
        return NULL;
    *size = data->d_size;
    return g_string_chunk_insert_len(in->facts->strings, data->d_buf, (gssize)data->d_size);
}

static bool read_symbols(const struct reader *in, Elf_Scn *section)
{
    GElf_Shdr header;
    size_t size = 0;
    Elf_Data *symbols = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    const char *names = symbols ? copy_section(in, elf_getscn(in->elf, header.sh_link), &size) : NULL;
    if (!names)
        return damaged(in, "symbol table");
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF || !symbol.st_size)
            continue;
        if (symbol.st_name >= size)
            return error_at(in->err, in->path, 0, "the name of symbol %d lies outside the string table", i);
        struct elf_function function = {names + symbol.st_name, symbol.st_value, symbol.st_size, 0};
        g_array_append_val(in->facts->functions, function);
    }
    return true;
}

/* Each is a GUID and a checksum of 8 bytes, then the name after its length in LEB128. */
static bool read_descriptors(const struct reader *in, Elf_Scn *section)
{
    size_t size = 0, at = 0;
    const char *data = copy_section(in, section, &size);
    while (data && size - at > 2 * sizeof(uint64_t)) {
        uint64_t checksum = 0, length = 0;
        memcpy(&checksum, data + at + sizeof checksum, sizeof checksum);
        at += 2 * sizeof checksum;
        for (unsigned shift = 0, more = 1; more && at < size && shift < 32; shift += 7, at++) {
            length |= (uint64_t)(data[at] & 0x7f) << shift;
            more = data[at] & 0x80;
        }
        if (length > size - at)
            return damaged(in, "pseudo-probe descriptors");
        struct elf_function function = {
            g_string_chunk_insert_len(in->facts->strings, data + at, (gssize)length),
            .checksum = GUINT64_FROM_LE(checksum)};
        g_array_append_val(in->facts->functions, function);
        at += length;
    }
    in->facts->has_probes = true;
    return (data && at == size) || damaged(in, "pseudo-probe descriptors");
}

/* These only add names, so a packing that libelf lacks is no reason to refuse the binary. */
static void read_debug_strings(const struct reader *in, Elf_Scn *section)
{
    size_t size = 0;
    const char *text = copy_section(in, section, &size);
    for (size_t at = 0; at < size; at += strlen(text + at) + 1)
        if (text[at])
            g_ptr_array_add(in->facts->names, (char *)text + at);
}

static bool read_sections(const struct reader *in)
{
    size_t titles = 0;
    if (!in->elf || elf_kind(in->elf) != ELF_K_ELF || elf_getshdrstrndx(in->elf, &titles))
        return damaged(in, "ELF header");
    Elf_Scn *symbols = NULL, *strings = NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(in->elf, section));) {
        GElf_Shdr header;
        const char *title =
            gelf_getshdr(section, &header) ? elf_strptr(in->elf, titles, header.sh_name) : NULL;
        if (!title)
            return damaged(in, "section table");
        if (header.sh_type == SHT_SYMTAB)
            symbols = section;
        else if (header.sh_type == SHT_PROGBITS && !strcmp(title, ".debug_str"))
            strings = section;
        else if (header.sh_type == SHT_PROGBITS && header.sh_size && !strcmp(title, ".pseudo_probe_desc") &&
                 !read_descriptors(in, section))
            return false;
    }
    if (strings)
        read_debug_strings(in, strings);
    return symbols
               ? read_symbols(in, symbols)
               : error_at(
                     in->err, in->path, 0,
                     "no symbol table: the file is stripped or cut short; give the binary as it was linked");
}

static bool read_elf(struct reader in)
{
    bool ok = read_sections(&in);
    elf_end(in.elf);
    return ok;
}

bool elf_facts_parse(struct elf_facts *facts, const char *path, const void *data, size_t size,
                     struct error *err)
{
    g_autofree char *image = g_memdup2(data, size); /* libelf may write to it */
    elf_version(EV_CURRENT);
    return read_elf((struct reader){facts, elf_memory(image, size), path, err});
}

/* Binaries with debug information run to gigabytes, of which this reads three sections. */
bool elf_facts_load(struct elf_facts *facts, const char *path, struct error *err)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_at(err, path, 0, "%s", g_strerror(errno));
    char magic[SELFMAG];
    bool plain = pread(file, magic, sizeof magic, 0) == sizeof magic && elf_recognise(magic, sizeof magic);
    elf_version(EV_CURRENT);
    bool ok = plain && read_elf((struct reader){facts, elf_begin(file, ELF_C_READ, NULL), path, err});
    close(file);
    if (plain)
        return ok;
    g_autoptr(GBytes) bytes = file_read(path, err);
    return bytes && elf_facts_parse(facts, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err);
}

void elf_restore_names(const struct elf_facts *facts, struct profile *profile)
{
    for (guint i = 0; i < facts->functions->len; i++)
        profile_restore_name(profile, ELEMENTS(facts->functions, struct elf_function)[i].name);
    for (guint i = 0; i < facts->names->len; i++)
        profile_restore_name(profile, facts->names->pdata[i]);
}
