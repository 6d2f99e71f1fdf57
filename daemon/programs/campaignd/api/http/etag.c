#include "api/http/etag.h"

#include "campaign/text.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <string.h>

struct etag etag_of(const char *bytes, size_t length)
{
    struct sha256_ctx hash;
    uint8_t digest[ETAG_DIGITS / 2];
    sha256_init(&hash);
    sha256_update(&hash, length, (const uint8_t *)bytes);
    sha256_digest(&hash, sizeof digest, digest);
    struct etag etag = {"\""};
    base16_encode_update(etag.text + 1, sizeof digest, digest);
    etag.text[ETAG_DIGITS + 1] = '"';
    return etag;
}

/* The quotes delimit it in a list, and after the W/ of a proxy that compresses. */
bool etag_matches(const struct etag *etag, const char *header)
{
    return header && (string_equals(header, "*") || strstr(header, etag->text));
}
