#include "callgraph/elf/file.h"

#include "callgraph/support/file.h"
#include "callgraph/support/pair_map.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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
    g_free(file->sections);
    g_free(file->image);
    g_free(file->path);
    g_free(file);
}

static bool unpack(Elf_Scn *section)
{
    /* The header is read anew, since unpacking clears the flag. */
    GElf_Shdr header;
    GElf_Chdr packing;
    if (gelf_getshdr(section, &header) && !(header.sh_flags & SHF_COMPRESSED))
        return true;
    return gelf_getchdr(section, &packing) && packing.ch_size <= FILE_SIZE_LIMIT &&
           elf_compress(section, 0, 0) >= 0;
}

const Elf_Data *elf_file_read(const struct elf_file *file, const struct elf_section *section,
                              struct error *err)
{
    elf_errno(); /* forgets any earlier fault */
    const Elf_Data *data = unpack(section->handle) ? elf_getdata(section->handle, NULL) : NULL;
    if (data && (data->d_buf || !data->d_size))
        return data;
    int code = elf_errno();
    error_format(err, file->path, 0, "cannot read section %s: %s", section->name,
                 code ? elf_errmsg(code) : "it is corrupt or cut short");
    return NULL;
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

static void add_function(GArray *functions, GHashTable *primaries, const GElf_Sym *symbol, const char *name,
                         const char *source)
{
    struct elf_symbol function = {.name = name,
                                  .source = is_static(symbol) && *source ? source : NULL,
                                  .address = symbol->st_value,
                                  .bytes = symbol->st_size,
                                  .primary = pair_map_get(primaries, symbol->st_shndx, symbol->st_value)};
    if (function.primary == NONE)
        pair_map_set(primaries, symbol->st_shndx, symbol->st_value, function.primary = functions->len);
    g_array_append_val(functions, function);
}

GArray *elf_file_functions(const struct elf_file *file, struct error *err)
{
    const struct elf_section *table = symbol_table(file);
    if (!table)
        error_format(err, file->path, 0,
                     "no symbol table: the file is stripped; give the binary as it is before stripping");
    const Elf_Data *data = table ? elf_file_read(file, table, err) : NULL;
    if (!data)
        return NULL;
    g_autoptr(GArray) functions = ARRAY_OF(struct elf_symbol);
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
