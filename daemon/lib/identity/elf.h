/* elf.h - the shared libraries of a program, and the paths in it that lead to them. */
#pragma once

#include "campaign/arena.h"
#include "campaign/text.h"

#include <sys/types.h>

/* A text of its dynamic section: a library that it needs, or a list of directories to search. */
struct elf_text {
    off_t offset; /* in the file */
    bool is_library;
    char *text;
};
LIST_OF(elf_texts, struct elf_text);

/* None for a file that is static, damaged, or not of this machine's kind. */
struct elf_texts elf_read_texts(struct arena *arena, const char *path);

/* Appends all libraries that the loader would find for it, starting in `directory` with this
 * LD_LIBRARY_PATH. A path may be relative. Nothing of the program is executed. */
void elf_list_libraries(const char *path, const char *directory, const char *search,
                        struct strings *libraries);

/* Appends the texts in its constants that could name a library, if it calls dlopen. */
void elf_list_plugins(const char *path, struct strings *names);
