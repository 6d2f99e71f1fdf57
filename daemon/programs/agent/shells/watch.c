#include "agent/shells/watch.h"

#include "agent/shells/programs.h"
#include "campaign/files.h"

#include <sys/mman.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n"
        "watch_library: .incbin \"" WATCH_LIBRARY "\"\n"
        "watch_library_end: .popsection");
extern const char watch_library[], watch_library_end[];

static int library_descriptor(void)
{
    static int file = -1;
    if (file >= 0)
        return file;
    file = memfd_create("campaign-shell-watch", MFD_CLOEXEC);
    size_t size = (uintptr_t)watch_library_end - (uintptr_t)watch_library;
    if (file >= 0 && write_all(file, watch_library, size) < 0)
        close_variable(&file);
    return file;
}

void watch_variables(const char *program, const char *directory, int run, char *const *environment,
                     struct strings *variables)
{
    if (!program || !program_is_watched(program) || library_descriptor() < 0)
        return;
    const char *others = environment_get(environment, "LD_PRELOAD");
    strings_add_owned(variables, xformat("LD_PRELOAD=%s%s/proc/%d/fd/%d", others ? others : "",
                                         others ? ":" : "", (int)getpid(), library_descriptor()));
    strings_add_owned(variables, xformat(WATCH_VARIABLE "=%d:%s", run, directory));
}
