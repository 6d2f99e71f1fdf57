/* itc.c - the Trace Collector's protocols and configurations. */
#include "fuzz_import.h"

#include "formats/intel/intel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_import(data, size, itc_read);
}
