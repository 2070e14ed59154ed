#include "load/loopback.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

bool loopback_parse_host(const char *host, uint32_t *ip)
{
    struct in_addr address = {htonl(INADDR_LOOPBACK)};
    if (strcmp(host, "localhost") != 0 && inet_pton(AF_INET, host, &address) != 1)
        return false;
    *ip = ntohl(address.s_addr);
    return *ip >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* Uses the parser that will make the request, so that the two cannot disagree on the host. */
bool loopback_allows_url(const char *url)
{
    char *scheme = NULL, *host = NULL;
    uint32_t ip;
    CURLU *parts = curl_url();
    bool allowed = parts && curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
                   curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
                   curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                   (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0) &&
                   loopback_parse_host(host, &ip);
    curl_free(scheme);
    curl_free(host);
    curl_url_cleanup(parts);
    return allowed;
}
