/* URLs are cut up as a browser would, so that no other part can pass for the host. */
#include "world/whitelist.h"

#include <fnmatch.h>
#include <string.h>

struct span {
    const char *text;
    size_t length;
};

struct url {
    struct span scheme, host, path;
};

static struct url split(const char *text)
{
    struct url url = {.scheme = {text, 0}};
    const size_t scheme_length = strcspn(text, ":/");
    if (strncmp(text + scheme_length, "://", strlen("://")) == 0) {
        url.scheme.length = scheme_length;
        text += scheme_length + strlen("://");
    }
    url.host = (struct span){text, strcspn(text, "/\\?#")};
    text += url.host.length;
    url.path = (struct span){text, strcspn(text, "?#")};
    return url;
}

static bool matches(struct span pattern, struct span part)
{
    char glob[2 * WHITELIST_MAX_TEXT_BYTES + 1], text[WHITELIST_MAX_TEXT_BYTES + 1];
    size_t length = 0;
    for (size_t i = 0; i < pattern.length; i++) {
        if (strchr("?[\\", pattern.text[i]))
            glob[length++] = '\\';
        glob[length++] = pattern.text[i];
    }
    glob[length] = '\0';
    memcpy(text, part.text, part.length);
    text[part.length] = '\0';
    return length == 0 || fnmatch(glob, text, FNM_CASEFOLD) == 0;
}

bool whitelist_allows(const lludp_llsd *patterns, const char *url)
{
    const struct url page = split(url);
    for (size_t i = 0; i < lludp_llsd_count(patterns); i++) {
        const char *text = lludp_llsd_as_string(lludp_llsd_at(patterns, i));
        const struct url pattern = split(text);
        if (strlen(text) <= WHITELIST_MAX_TEXT_BYTES && strlen(url) <= WHITELIST_MAX_TEXT_BYTES &&
            matches(pattern.scheme, page.scheme) && matches(pattern.host, page.host) &&
            matches(pattern.path, page.path))
            return true;
    }
    return lludp_llsd_count(patterns) == 0;
}
