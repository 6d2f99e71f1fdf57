/* identity_id.c - the hashes that name an identity: see campaign/jobfiles.h. */
#include "campaign/jobfiles.h"

#include "campaign/files.h"
#include "model/identity.h"

/* Hexadecimal digits: 64 bits tell apart far more identities than a campaign can have. */
enum { ID_LENGTH = 16 };

static char *hash_of(const char *text, size_t digits)
{
    char hash[SHA256_HEX_SIZE];
    hash_text(text, strlen(text), hash);
    return xstrndup(hash, digits);
}

char *identity_hash_metrics(const char *metrics_text)
{
    return hash_of(metrics_text ? metrics_text : "null", SHA256_HEX_SIZE - 1);
}

char *identity_id(const struct identity *identity)
{
    AUTO_FREE char *text = record_dump(identity, identity);
    return hash_of(text, ID_LENGTH);
}
