/* The files of admin/web, which are part of the program. */
#pragma once

#include "http/server.h"

/* tools/embed_files.py makes the table. A NULL name ends it. */
struct web_file {
    const char *name;
    lludp_bytes content;
};

extern const struct web_file WEB_FILES[];

bool pages_add_routes(struct http_server *http, struct error *error);

/* The headers of everything that is served to a browser. */
void pages_guard(struct http_request *request);
