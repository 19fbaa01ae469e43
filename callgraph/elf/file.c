#include "callgraph/elf/file.h"

#include "callgraph/support/file.h"
#include "callgraph/support/pair_map.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

/* The C library's header has ELFCOMPRESS_ZSTD only since 2.37. At best, four bytes of zstd make 128 kB. */
enum { PACKED_BY_ZSTD = 2, ZSTD_BEST_RATIO = 1 << 15 };

bool elf_recognise(const void *data, size_t size)
{
    return size >= SELFMAG && !memcmp(data, ELFMAG, SELFMAG);
}

static bool list_sections(struct elf_file *file, struct error *err)
{
    size_t names = 0, count = 0;
    if (elf_getshdrstrndx(file->elf, &names) || elf_getshdrnum(file->elf, &count) || count < 2)
        return error_at(err, file->path, 0, "the ELF file is cut short, or has no section headers");
    file->sections = g_new0(struct elf_section, count);
    for (; file->section_count < count - 1; file->section_count++) {
        struct elf_section *section = &file->sections[file->section_count];
        section->handle = elf_getscn(file->elf, file->section_count + 1);
        if (gelf_getshdr(section->handle, &section->header))
            section->name = elf_strptr(file->elf, names, section->header.sh_name);
        if (!section->name)
            return error_at(err, file->path, 0, "section %zu is corrupt or cut short",
                            file->section_count + 1);
    }
    return true;
}

/* Takes `elf` and `image` over. */
static struct elf_file *file_new(Elf *elf, char *image, const char *path, struct error *err)
{
    g_autoptr(ElfFile) file = g_new0(struct elf_file, 1);
    file->path = g_strdup(path);
    file->elf = elf;
    file->image = image;
    file->unpacked = g_ptr_array_new_with_free_func(g_free);
    bool ok = gelf_getehdr(elf, &file->header) ? list_sections(file, err)
                                               : error_at(err, path, 0, "not an ELF binary");
    return ok ? g_steal_pointer(&file) : NULL;
}

struct elf_file *elf_file_of_bytes(GBytes *bytes, const char *path, struct error *err)
{
    /* libelf writes to its image when it unpacks a section, so the bytes may not be shared. */
    size_t size = 0;
    char *image = g_bytes_unref_to_data(bytes, &size);
    elf_version(EV_CURRENT);
    return file_new(elf_memory(image, size), image, path, err);
}

/* NULL unless it is a plain ELF file. A pipe is not even opened, as that would use it up. */
static Elf *map_file(const char *path)
{
    bool regular = strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    int descriptor = regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    /* ELF_C_FDREAD frees libelf from the descriptor. It reads nothing of a file that is mapped. */
    if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD))
        g_clear_pointer(&elf, elf_end);
    close(descriptor);
    return elf;
}

struct elf_file *elf_file_open(const char *path, struct error *err)
{
    Elf *mapped = map_file(path);
    if (mapped)
        return file_new(mapped, NULL, path, err);
    GBytes *bytes = file_read(path, err);
    return bytes ? elf_file_of_bytes(bytes, path, err) : NULL;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    g_ptr_array_unref(file->unpacked);
    g_free(file->sections);
    g_free(file->image);
    g_free(file->path);
    g_free(file);
}

static bool cannot_read(const struct elf_file *file, const struct elf_section *section, const char *cause,
                        struct error *err)
{
    int code = elf_errno();
    if (!cause)
        cause = code ? elf_errmsg(code) : "it is corrupt or cut short";
    return error_at(err, file->path, 0, "cannot read section %s: %s", section->name, cause);
}

/* libelf knows zstd only since 0.189. This leaves the section as the libdw of an older one expects it. */
static bool unpack_zstd(const struct elf_file *file, const struct elf_section *section, GElf_Shdr header,
                        const GElf_Chdr *packing, struct error *err)
{
    Elf_Data *data = elf_getdata(section->handle, NULL);
    size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT), size = packing->ch_size;
    bool possible = data && size / ZSTD_BEST_RATIO < data->d_size;
    g_autofree char *bytes = possible ? g_try_malloc(MAX(size, 1)) : NULL;
    if (possible && !bytes)
        return cannot_read(file, section, "out of memory", err);
    if (!bytes || ZSTD_decompress(bytes, size, (char *)data->d_buf + skipped, data->d_size - skipped) != size)
        return cannot_read(file, section, "its data, compressed with zstd, is corrupt or cut short", err);
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = size;
    if (!gelf_update_shdr(section->handle, &header))
        return cannot_read(file, section, NULL, err);
    data->d_buf = bytes;
    data->d_size = size;
    data->d_type = header.sh_type == SHT_SYMTAB ? ELF_T_SYM : ELF_T_BYTE;
    g_ptr_array_add(file->unpacked, g_steal_pointer(&bytes));
    return true;
}

static bool unpack(const struct elf_file *file, const struct elf_section *section, size_t limit,
                   struct error *err)
{
    elf_errno(); /* forgets any earlier fault */
    /* The header is read anew, since unpacking clears the flag. */
    GElf_Shdr header = {0};
    GElf_Chdr packing;
    if (gelf_getshdr(section->handle, &header) && !(header.sh_flags & SHF_COMPRESSED))
        return true;
    if (!gelf_getchdr(section->handle, &packing))
        return cannot_read(file, section, NULL, err);
    if (packing.ch_size > limit)
        return error_at(err, file->path, 0, "compressed section %s is larger than the limit of %zu MB",
                        section->name, limit >> 20);
    if (packing.ch_type == PACKED_BY_ZSTD)
        return elf_compress(section->handle, 0, 0) >= 0 || unpack_zstd(file, section, header, &packing, err);
    if (packing.ch_type != ELFCOMPRESS_ZLIB)
        return cannot_read(file, section, "it is compressed with neither zlib nor zstd", err);
    return elf_compress(section->handle, 0, 0) >= 0 || cannot_read(file, section, NULL, err);
}

const Elf_Data *elf_file_read(const struct elf_file *file, const struct elf_section *section,
                              struct error *err)
{
    if (!unpack(file, section, FILE_SIZE_LIMIT, err))
        return NULL;
    const Elf_Data *data = elf_getdata(section->handle, NULL);
    return (data && (data->d_buf || !data->d_size)) || cannot_read(file, section, NULL, err) ? data : NULL;
}

void elf_file_add_strings(const struct elf_file *file, const struct elf_section *section, GPtrArray *strings)
{
    struct error ignored;
    const Elf_Data *data = elf_file_read(file, section, &ignored);
    for (size_t at = 0, length = 0; data && at < data->d_size; at += length + 1) {
        char *text = (char *)data->d_buf + at;
        length = strnlen(text, data->d_size - at);
        if (length && at + length < data->d_size)
            g_ptr_array_add(strings, text);
    }
}

const struct elf_section *elf_file_section(const struct elf_file *file, const char *name)
{
    for (size_t i = 0; i < file->section_count; i++)
        if (g_str_equal(file->sections[i].name, name))
            return &file->sections[i];
    return NULL;
}

bool elf_file_unpack_dwarf(const struct elf_file *file, struct error *err)
{
    for (size_t i = 0; i < file->section_count; i++)
        if (g_str_has_prefix(file->sections[i].name, ".debug_") &&
            !unpack(file, &file->sections[i], SIZE_MAX, err))
            return false;
    return true;
}

static const struct elf_section *symbol_table(const struct elf_file *file)
{
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].header.sh_type == SHT_SYMTAB)
            return &file->sections[i];
    return NULL;
}

/* The linker makes hidden symbols local too, and GNU ld lists them under no file of theirs. */
static bool is_static(const GElf_Sym *symbol)
{
    return GELF_ST_BIND(symbol->st_info) == STB_LOCAL && !GELF_ST_VISIBILITY(symbol->st_other);
}

static void add_function(ElfSymbolArray *functions, GHashTable *primaries, const GElf_Sym *symbol,
                         const char *name, const char *source)
{
    struct elf_symbol function = {.name = name,
                                  .source = is_static(symbol) && *source ? source : NULL,
                                  .address = symbol->st_value,
                                  .bytes = symbol->st_size,
                                  .primary = pair_map_get(primaries, symbol->st_shndx, symbol->st_value)};
    if (function.primary == NONE) {
        function.primary = functions->len;
        pair_map_set(primaries, symbol->st_shndx, symbol->st_value, function.primary);
    }
    array_push(functions, function);
}

ElfSymbolArray *elf_file_functions(const struct elf_file *file, struct error *err)
{
    const struct elf_section *table = symbol_table(file);
    if (!table)
        error_format(err, file->path, 0,
                     "no symbol table: the file is stripped; give the binary as it is before stripping");
    const Elf_Data *data = table ? elf_file_read(file, table, err) : NULL;
    if (!data)
        return NULL;
    g_autoptr(ElfSymbolArray) functions = array_new(ElfSymbolArray);
    g_autoptr(GHashTable) primaries = pair_map_new();
    const char *source = "";
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym((Elf_Data *)data, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, table->header.sh_link, symbol.st_name);
        if (!name) {
            error_format(err, file->path, 0, "the name of symbol %d lies outside the string table", i);
            return NULL;
        }
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            source = name;
        else if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF && *name)
            add_function(functions, primaries, &symbol, name, source);
    }
    return g_steal_pointer(&functions);
}

uint64_t elf_file_text_bytes(const struct elf_file *file)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < file->section_count; i++)
        if (g_str_equal(file->sections[i].name, ".text") ||
            g_str_has_prefix(file->sections[i].name, ".text."))
            bytes = count_add(bytes, file->sections[i].header.sh_size);
    return bytes;
}

bool elf_text_size(const char *path, uint64_t *bytes, struct error *err)
{
    g_autoptr(ElfFile) file = elf_file_open(path, err);
    *bytes = file ? elf_file_text_bytes(file) : 0;
    return file && (*bytes || error_at(err, path, 0, "it has no .text section"));
}
