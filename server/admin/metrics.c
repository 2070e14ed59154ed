/* The HTTP thread takes the server's own figures, and the last region to answer writes the reply.
 * No pool is used, since the metrics matter most when those are stuck. */
#include "admin/metrics.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "admin/metrics_text.h"
#include "base/clock.h"
#include "host/census.h"

/* Within Prometheus's own default of 10 s. */
enum { PATIENCE_MS = 8000 };

static const char CONTENT_TYPE[] = "text/plain; version=0.0.4; charset=utf-8";
static const char BEARER[] = "Bearer ";
static const char NO_MEMORY[] = "the server is out of memory";

struct scrape {
    struct http_request *request;
    struct server_figures server;
};

static bool has_token(const struct http_request *request, const char *token)
{
    const char *header = http_request_header(request, "Authorization");
    if (!*token || !header || strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return false;
    const char *given = header + strlen(BEARER);
    return strlen(given) == strlen(token) && sodium_memcmp(given, token, strlen(token)) == 0;
}

static void reply(struct census census, void *context)
{
    struct scrape *scrape = context;
    scrape->server.silent_regions = census.missing;
    char *body = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&body, &size);
    if (out)
        metrics_print(out, &scrape->server, census.regions, census.count);
    if (out && fclose(out) == 0) {
        http_reply(scrape->request, HTTP_OK, CONTENT_TYPE, body, size);
    } else {
        free(body);
        http_reply_text(scrape->request, HTTP_UNAVAILABLE, NO_MEMORY);
    }
    census_free(&census);
    free(scrape);
}

static void handle(struct http_request *request, void *context)
{
    const struct metrics *metrics = context;
    if (!http_request_is_local(request) && !has_token(request, metrics->token)) {
        http_reply_text(request, HTTP_FORBIDDEN,
                        "the metrics need the configuration's metrics_token as a bearer token, "
                        "except on the machine of a server that has no proxy");
        return;
    }
    http_set_fallback(request, PATIENCE_MS, HTTP_UNAVAILABLE, HTTP_TYPE_TEXT,
                      "a region's thread is not answering\n");
    struct scrape *scrape = malloc(sizeof *scrape);
    if (scrape)
        *scrape = (struct scrape){request,
                                  {.start_unix_s = metrics->start_unix_s,
                                   .process = process_figures(),
                                   .http = http_server_figures(host_http(metrics->host)),
                                   .login = login_figures(host_login(metrics->host)),
                                   .grid = grid_figures(metrics->grid)}};
    if (scrape && census_request(metrics->host, false, reply, scrape))
        return;
    free(scrape);
    http_reply_text(request, HTTP_UNAVAILABLE, NO_MEMORY);
}

bool metrics_add_route(struct metrics *metrics, struct error *error)
{
    metrics->start_unix_s = clock_unix_s();
    const struct http_route route = {"/metrics", HTTP_GET, .handle = handle, .context = metrics,
                                     .allows_plain = true};
    return http_server_add_route(host_http(metrics->host), &route, error);
}
