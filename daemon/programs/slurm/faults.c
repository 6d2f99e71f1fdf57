#include "slurm/calls.h"

#include <errno.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

/* Codes from here up to the first of slurmd's are the controller's considered answers. */
enum { FIRST_ANSWER = ESLURM_INVALID_PARTITION_NAME, FIRST_NODE_ERROR = 4000 };

static const int codes[] = {
#define VERDICT(code, words, fault, key, advice) code,
#include "schedulers/slurm/verdicts.h"
};

enum fault fault_from_code(int code, const struct resource_request *request, struct error *err)
{
    int row = (int)COUNT_OF(codes) - 1;
    while (row >= 0 && codes[row] != code)
        row--;
    bool answered = code >= FIRST_ANSWER && code < FIRST_NODE_ERROR;
    return fault_explain(row, answered ? FAULT_REFUSED : FAULT_UNCERTAIN, slurm_strerror(code),
                         request, err);
}
