/* category.c - what kind of code a function is, judged by its name and its module's. */
#include "core/profile/digest.h"

#include "campaign/files.h"
#include "campaign/text.h"

#include <fnmatch.h>
#include <string.h>

#define PROGRAM "program"
#define OPENMP "OpenMP"
#define MATH "math"
#define MEMORY "memory"
#define IO "I/O"
#define SYSTEM "system"

struct category_rule {
    const char *category;
    const char *patterns; /* separated by spaces */
};

/* Module names, without ".so" and what follows. */
static const struct category_rule module_rules[] = {
    {"MPI", "libmpi libmpi[_-]* libmpich* libmpicxx libmpifort* libmpigf libmpl libopen-pal* "
            "libopen-rte* libopa libpmi* mca_* libmca_* libuc[cmpst] libuc[cmpst]_* libfabric "
            "lib*-fi libpsm* libibverbs* libmlx[45]* librdmacm libhcoll libsharp* libxpmem "
            "libcxi libnccl librccl libevent_core* libevent_pthreads*"},
    {OPENMP, "libgomp* libomp libomp[-_]* libomptarget* libiomp5 libnvomp libcraymp libxlsmp"},
    {MATH, "libm libm-2.* libmvec* libimf libsvml libmkl_* libopenblas* libblas* libcblas "
           "liblapack* libscalapack* libflexiblas* libblis* libflame libatlas libfftw3* libsci_* "
           "libarmpl* libamath libamdlibm libalm libessl* libgsl* libquadmath libsleef* libpgmath"},
    {MEMORY, "libjemalloc libtcmalloc* libtbbmalloc* libmimalloc libmemkind libnuma libintlc"},
    {IO, "libhdf5* libnetcdf* libpnetcdf libadios* liblustreapi libgpfs libaio liburing"},
    {SYSTEM, "libc libc-2.* libpthread* ld-* ld64 libdl* librt librt-2.* libgcc_s libstdc++ "
             "libc++ libc++abi libgfortran libifcore* libhwloc* libnss_* vmlinux* \\[*"},
};

/* These tell the parts of the system's libraries and of the kernel apart. */
static const struct category_rule system_rules[] = {
    {SYSTEM, "*thread* *clock* down_read down_write up_read up_write"}, /* not reads or writes */
    {MEMORY, "*alloc *alloc_* *free *_free_* *memalign *memcpy* *memmove* *mempcpy* *memset* "
             "*memcmp* *bzero* *mmap *mmap64 *munmap *mremap *brk *madvise unlink_chunk* tcache_* "
             "operator?new* operator?delete* clear_page* *page_fault*"},
    {IO, "*read *read64 *readv *write *write64 *writev *_nocancel *open *open64 *openat *close "
         "*lseek *lseek64 *fsync *fdatasync *fflush _IO_* *printf* *scanf* *puts *fgets "
         "_gfortran_st_* _gfortran_transfer_* for_write_* for_read_* std::*stream* std::*buf*"},
    {MATH, "_gfortran_matmul_* _gfortran_pow_*"},
};

/* For runtimes that are linked statically. */
static const struct category_rule function_rules[] = {
    {"MPI", "MPI_* PMPI_* MPID* MPIR_* ompi_* opal_*"},
    {OPENMP, "GOMP_* gomp_* __kmp*"},
    {MATH, "__svml_* __libm_* mkl_*"},
    {MEMORY, "_intel_fast_mem* __intel_*_memcpy __intel_*_memset"},
};

static const char *first_match(const struct category_rule *rules, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        FOR_EACH_PART (pattern, rules[i].patterns, " ")
            if (fnmatch(pattern, name, 0) == 0)
                return rules[i].category;
    return NULL;
}

/* ldd and a profiler give one library different versions. */
static char *stem_of(const char *library)
{
    const char *name = path_basename(library);
    const char *suffix = strstr(name, ".so");
    return xstrndup(name, suffix ? (size_t)(suffix - name) : strlen(name));
}

static bool is_listed(struct texts libraries, const char *stem)
{
    FOR_EACH (library, libraries) {
        AUTO_FREE char *pattern = stem_of(*library);
        AUTO_FREE char *versioned = xformat("%s-[0-9]*", pattern);
        if (fnmatch(pattern, stem, 0) == 0 || fnmatch(versioned, stem, 0) == 0)
            return true;
    }
    return false;
}

const char *category_of(const struct profile_settings *settings, const char *function,
                        const char *module)
{
    AUTO_FREE char *stem = stem_of(module);
    FOR_EACH (own, settings->categories)
        if (is_listed(own->libraries, stem))
            return own->name;
    if (is_listed(settings->libraries, stem))
        return PROGRAM;
    const char *category = first_match(module_rules, COUNT_OF(module_rules), stem);
    if (!category) {
        category = first_match(function_rules, COUNT_OF(function_rules), function);
        return category ? category : PROGRAM;
    }
    if (!string_equals(category, SYSTEM))
        return category;
    category = first_match(system_rules, COUNT_OF(system_rules), function);
    return category ? category : SYSTEM;
}

const char *category_within(const char *callee, const char *caller, bool *settled)
{
    static const char *const services[] = {SYSTEM, MEMORY, IO};
    bool is_service = string_index(callee, services, COUNT_OF(services)) >= 0;
    *settled = !is_service || string_index(caller, services, COUNT_OF(services)) < 0;
    if (!is_service || string_equals(caller, PROGRAM))
        return callee;
    /* A leaf without a frame pointer hides its caller, so a parallel region's copies would seem
     * to be the runtime's. */
    if (string_equals(caller, OPENMP) || !*settled)
        return string_equals(callee, SYSTEM) ? caller : callee;
    return caller;
}
