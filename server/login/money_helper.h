/* What viewers call the grid's helper: XML-RPC methods that they ask before buying land or money.
 */
#pragma once

#include "http/server.h"

/* For the grid's info. Viewers append a file's name. */
#define MONEY_HELPER_PATH "/helpers/"

bool money_helper_add_routes(struct http_server *http, struct error *error);
