#include "identity/elf.h"

#include "campaign/files.h"
#include "campaign/process.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Far beyond any real program; they bound the work on a damaged one. */
enum { MOST_DYNAMIC_ENTRIES = 4096, LONGEST_TEXT = 64 * 1024, MOST_SEGMENTS = 128 };
enum { LARGEST_SECTION = 16 * 1024 * 1024 };
/* Seconds. The loader may have to walk a slow file system. */
enum { LOADER_DEADLINE = 30 };

struct elf_layout {
    ElfW(Phdr) segments[MOST_SEGMENTS];
    size_t count;
};

/* Lends the first segment of that type, or NULL, and fills the layout. */
static const ElfW(Phdr) * find_segment(int fd, unsigned type, struct elf_layout *layout)
{
    ElfW(Ehdr) header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        header.e_phentsize != sizeof *layout->segments || header.e_phnum > MOST_SEGMENTS)
        return NULL;
    layout->count = header.e_phnum;
    size_t size = layout->count * sizeof *layout->segments;
    if (pread(fd, layout->segments, size, (off_t)header.e_phoff) != (ssize_t)size)
        return NULL;
    for (size_t i = 0; i < layout->count; i++)
        if (layout->segments[i].p_type == type)
            return &layout->segments[i];
    return NULL;
}

static ElfW(Off) offset_of(const struct elf_layout *layout, ElfW(Addr) address)
{
    for (size_t i = 0; i < layout->count; i++) {
        const ElfW(Phdr) *segment = &layout->segments[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return address - segment->p_vaddr + segment->p_offset;
    }
    return 0;
}

static char *read_text(int fd, off_t offset)
{
    AUTO_FREE char *bytes = xcalloc(LONGEST_TEXT + 1, 1);
    return xstrdup(pread(fd, bytes, LONGEST_TEXT, offset) > 0 ? bytes : "");
}

struct elf_texts elf_read_texts(struct arena *arena, const char *path)
{
    struct elf_texts texts = {0};
    struct elf_layout layout;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ElfW(Phdr) *dynamic = fd >= 0 ? find_segment(fd, PT_DYNAMIC, &layout) : NULL;
    if (!dynamic)
        return texts;
    AUTO_FREE ElfW(Dyn) *entries = xcalloc(MOST_DYNAMIC_ENTRIES + 1, sizeof *entries);
    if (pread(fd, entries, MOST_DYNAMIC_ENTRIES * sizeof *entries, (off_t)dynamic->p_offset) < 0)
        return texts;
    ElfW(Off) table = 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            table = offset_of(&layout, entry->d_un.d_ptr);
    for (const ElfW(Dyn) *entry = entries; table && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag != DT_NEEDED && entry->d_tag != DT_RPATH && entry->d_tag != DT_RUNPATH)
            continue;
        off_t offset = (off_t)(table + entry->d_un.d_val);
        *APPEND(arena, &texts) = (struct elf_text){offset, entry->d_tag == DT_NEEDED,
                                                   arena_keep(arena, read_text(fd, offset))};
    }
    return texts;
}

/* The system's, which is also what ldd asks. A program may name any file as its own. */
static char *find_loader(void)
{
    struct elf_layout layout;
    AUTO_CLOSE int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    const ElfW(Phdr) *segment = fd >= 0 ? find_segment(fd, PT_INTERP, &layout) : NULL;
    return segment ? read_text(fd, (off_t)segment->p_offset) : NULL;
}

void elf_list_libraries(const char *path, const char *directory, const char *search,
                        struct strings *libraries)
{
    AUTO_ARENA struct arena arena = {0};
    struct elf_texts texts = elf_read_texts(&arena, path);
    AUTO_FREE char *loader = find_loader();
    bool dynamic = false;
    for (size_t i = 0; i < texts.count; i++)
        dynamic = dynamic || texts.items[i].is_library;
    if (!dynamic || !loader)
        return;
    AUTO_FREE char *variable = xformat("LD_LIBRARY_PATH=%s", search ? search : "");
    struct process_request request = {.argv = (char *[]){"/usr/bin/env", "-C", (char *)directory,
                                                         variable, "LD_TRACE_LOADED_OBJECTS=1",
                                                         loader, (char *)path, NULL},
                                      .environment = (char *[]){NULL},
                                      .deadline = LOADER_DEADLINE};
    AUTO_RESULT struct process_result result = {0};
    bool ran = process_run(&request, &result, IGNORED) == 0;
    /* Lines are "NAME => PATH (0x...)", "PATH (0x...)" or "NAME => not found". */
    FOR_EACH_PART (line, ran ? result.output.data : NULL, "\n") {
        char *address = strstr(line, " (0x");
        if (!address || *line != '\t')
            continue;
        *address = '\0';
        const char *arrow = strstr(line, " => ");
        strings_add(libraries, arrow ? arrow + strlen(" => ") : line + 1);
    }
}

/* ---- Libraries that it loads by itself ---- */

static void read_section(int fd, const ElfW(Shdr) * section, struct text *contents)
{
    if (section->sh_size <= LARGEST_SECTION && lseek(fd, (off_t)section->sh_offset, SEEK_SET) >= 0)
        read_all(fd, section->sh_size, contents);
}

static void read_named_section(int fd, const char *name, struct text *contents)
{
    ElfW(Ehdr) header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        header.e_shentsize != sizeof(ElfW(Shdr)) || header.e_shstrndx >= header.e_shnum)
        return;
    AUTO_FREE ElfW(Shdr) *sections = xcalloc(header.e_shnum, sizeof *sections);
    AUTO_TEXT struct text names = {0};
    if (pread(fd, sections, header.e_shnum * sizeof *sections, (off_t)header.e_shoff) > 0)
        read_section(fd, &sections[header.e_shstrndx], &names);
    for (size_t i = 0; i < header.e_shnum && !contents->length; i++)
        if (sections[i].sh_name < names.length &&
            string_equals(names.data + sections[i].sh_name, name))
            read_section(fd, &sections[i], contents);
}

void elf_list_plugins(const char *path, struct strings *names)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO_TEXT struct text symbols = {0};
    AUTO_TEXT struct text constants = {0};
    read_named_section(fd, ".dynstr", &symbols);
    if (memmem(text_string(&symbols), symbols.length, "dlopen", sizeof "dlopen"))
        read_named_section(fd, ".rodata", &constants);
    for (size_t at = 0; at < constants.length; at += strlen(constants.data + at) + 1) {
        const char *text = constants.data + at;
        if (strstr(text, ".so") && !strpbrk(text, " %\n") && strlen(text) < PATH_MAX)
            strings_add(names, text);
    }
}
