/* dashboard.c - serve what the build embedded: the web page, and the API's description. The page's
 * files hold no data, so they need no token. */
#include "api/handlers/handlers.h"

#include "web/assets.h"

#include <microhttpd.h>

#define SCRIPT_TYPE "text/javascript; charset=utf-8"

static int reply_file(struct request *request, const char *type, const char *contents)
{
    struct text bytes = {0};
    text_append(&bytes, contents);
    return reply_content(request, MHD_HTTP_OK, type, &bytes);
}

int get_dashboard(struct request *request, struct error *err)
{
    (void)err;
    reply_file(request, "text/html; charset=utf-8", web_index);
    /* Trusted types make the browser refuse any string as markup. */
    reply_header(request, "Content-Security-Policy",
                 "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                 "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                 "require-trusted-types-for 'script'");
    reply_header(request, "Cross-Origin-Opener-Policy", "same-origin");
    return 0;
}

int get_description(struct request *request, struct error *err)
{
    (void)err;
    return reply_file(request, "application/json", web_openapi);
}

int get_asset(struct request *request, struct error *err)
{
    static const struct {
        const char *name, *type, *contents;
    } assets[] = {
        {"icon.svg", "image/svg+xml", web_icon},
        {"style.css", "text/css; charset=utf-8", web_style},
        {"chart.js", SCRIPT_TYPE, web_chart_script},
        {"common.js", SCRIPT_TYPE, web_common_script},
        {"page.js", SCRIPT_TYPE, web_page_script},
    };
    const char *name = request->arguments.items[0];
    for (size_t i = 0; i < COUNT_OF(assets); i++)
        if (string_equals(name, assets[i].name))
            return reply_file(request, assets[i].type, assets[i].contents);
    return error_set(err, ERROR_NOT_FOUND, "the web page has no file '%.200s'", name);
}
