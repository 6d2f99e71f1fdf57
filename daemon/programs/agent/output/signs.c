#include "agent/output/signs.h"

#include "agent/output/witness.h"
#include "identity/walk.h"

#include <elf.h>
#include <unistd.h>

enum { CHUNK_BYTES = 32 * 1024, OVERLAP = 256 };
enum { MOST_SEARCHED = 8 << 20 };

void signs_in_text(struct signs *signs, const char *text, const char *from)
{
    static const char *const means[] = {"<>",    "notrunc",  "'r+",    "\"r+", "'rb+",
                                        "\"rb+", "O_WRONLY", "O_RDWR", "+<"};
    for (size_t i = 0; i < COUNT_OF(means); i++)
        signs->may_overwrite |= strstr(text, means[i]) != NULL;
    static const char *const appenders[] = {">>", "tee -a", "tee --append"};
    for (size_t i = 0; i < COUNT_OF(appenders); i++)
        for (const char *at = text; (at = strstr(at, appenders[i]));) {
            at += strlen(appenders[i]);
            at += strspn(at, " \t\\\"'");
            AUTO_FREE char *target = xstrndup(at, strcspn(at, " \t\n;&|)\\\"'"));
            signs->appends |= string_equals(target, from);
        }
}

/* Each NUL of the program is a blank in `text`. */
static void signs_in_program(struct signs *signs, const char *text, bool is_own)
{
    static const char *const runtimes[] = {"_gfortran_st_open", " for_open ", "f90io_open",
                                           "_FortranAioBeginOpen", " _OPEN "};
    static const char *const means[] = {" r+ ", " rb+ ", " r+b ", "MPI_File_open"};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        signs->is_fortran |= strstr(text, runtimes[i]) != NULL;
    for (size_t i = 0; is_own && i < COUNT_OF(means); i++)
        signs->may_overwrite |= strstr(text, means[i]) != NULL;
    signs->may_overwrite |= signs->is_fortran;
}

static bool read_section(int fd, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section)
{
    off_t at = (off_t)(header->e_shoff + index * sizeof *section);
    return index < header->e_shnum && pread(fd, section, sizeof *section, at) == sizeof *section;
}

/* No search of its strings would tell, as the linker stores "open" as the end of "fopen". */
static bool imports_open(int fd)
{
    Elf64_Ehdr header;
    Elf64_Shdr symbols = {0};
    Elf64_Shdr names;
    if (pread(fd, &header, sizeof header, 0) != sizeof header)
        return false;
    for (size_t i = 0; symbols.sh_type != SHT_DYNSYM; i++)
        if (!read_section(fd, &header, i, &symbols))
            return true; /* it is static, and has all of libc */
    if (!read_section(fd, &header, symbols.sh_link, &names))
        return true;
    Elf64_Sym symbol;
    for (size_t at = 0;
         at < symbols.sh_size &&
         pread(fd, &symbol, sizeof symbol, (off_t)(symbols.sh_offset + at)) == sizeof symbol;
         at += sizeof symbol) {
        char name[16] = "";
        if (symbol.st_shndx == SHN_UNDEF &&
            pread(fd, name, sizeof name - 1, (off_t)(names.sh_offset + symbol.st_name)) > 0 &&
            *name &&
            string_is_listed(name, strlen(name), "open open64 openat openat64 __open_2 __open64_2"))
            return true;
    }
    return false;
}

/* So that only a whole string has a blank at each end. */
static void blank_ends(char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!bytes[i] || bytes[i] == ' ')
            bytes[i] = bytes[i] ? '_' : ' ';
}

void signs_in_file(struct signs *signs, const char *path, bool is_own, const char *from)
{
    struct open_file file;
    if (open_file(path, &file) < 0)
        return;
    is_own = is_own && language_of(path) == LANGUAGE_NONE;
    char chunk[CHUNK_BYTES + 1];
    bool is_program = false;
    ssize_t count = CHUNK_BYTES;
    for (off_t at = 0; count == CHUNK_BYTES && at < MOST_SEARCHED; at += CHUNK_BYTES - OVERLAP) {
        if ((count = pread(file.fd, chunk, CHUNK_BYTES, at)) <= 0)
            break;
        chunk[count] = '\0';
        is_program |= !at && string_starts(chunk, ELFMAG);
        if (is_program) {
            blank_ends(chunk, (size_t)count);
            signs_in_program(signs, chunk, is_own);
        } else if (is_own) {
            signs_in_text(signs, chunk, from);
        }
    }
    signs->may_overwrite |= is_program && is_own && imports_open(file.fd);
    close(file.fd);
}
