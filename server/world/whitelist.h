/* The pages that a face's media may show. */
#pragma once

#include <lludp/llsd.h>

enum { WHITELIST_MAX_TEXT_BYTES = 1024 }; /* a longer URL or pattern matches nothing */

/* `patterns` is an array of text, such as "*.example.org/docs*". As in viewers, the scheme, host
 * and path are matched apart and in any case; `*` stands for any text, a part that is left out
 * matches all, and so does an empty list. */
bool whitelist_allows(const lludp_llsd *patterns, const char *url);
