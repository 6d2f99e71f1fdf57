/* vtune.c - VTune's workloads, projects and results. */
#include "fuzz_import.h"

#include "formats/intel/intel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_import(data, size, vtune_read);
}
