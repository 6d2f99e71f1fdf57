/* output.c - what programs print, as text with colours, as a table, and as JSON or YAML.
 * Links: reading */
#include "fuzz.h"

#include "campaign/files.h"
#include "reading/criteria.h"

#include <math.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct metric_definition metrics[] = {
        {"row", .pattern = "^(?<name>.+?) +(?<value>\\S+)$", .unit = "s", .resolution = NAN},
        {"sum", .pattern = "([0-9.]+)", .take = TAKE_SUM, .resolution = NAN},
        {"item", .path = "a.b[*].c", .take = TAKE_MEDIAN, .resolution = NAN},
        {"key", .path = "*.*", .resolution = NAN},
    };
    struct spec spec = {.primary = "sum", .metrics = {metrics, COUNT_OF(metrics)}};
    AUTO_ARENA struct arena arena = {0};
    struct criteria criteria = {0};
    REQUIRE(criteria_compile(&spec, &(struct placeholders){0}, &arena, &criteria, IGNORED) == 0);
    AUTO_CLOSE int fd = memfd_create("output", 0);
    REQUIRE(write_all(fd, (const char *)data, size) == 0);
    struct run_evidence evidence = {.output = {fd, 0, (int64_t)size}};
    struct findings findings = {&arena, .wants_origins = true};
    criteria_read(&criteria, &evidence, &findings);
    criteria_judge(&criteria, &evidence, &findings, IGNORED);
    FOR_EACH (sample, findings.metrics)
        REQUIRE(isfinite(sample->value) && !strpbrk(sample->name, "\n\033"));
    criteria_free(&criteria);
    return 0;
}
