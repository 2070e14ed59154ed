/* The web page: its files, and the JSON calls under /api/ that its scripts make. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct admin;
struct grid;
struct host;

enum sign_up { SIGN_UP_OFF, SIGN_UP_INVITATION, SIGN_UP_OPEN, SIGN_UP_COUNT };

/* As in the configuration file. */
const char *sign_up_name(enum sign_up sign_up);

struct admin_settings {
    enum sign_up sign_up;
    uint32_t session_timeout_s;
    uint32_t archive_limit_mb; /* of an upload */
};

/* Adds its routes to a host that has not started yet. `grid_name` must outlast it. */
struct admin *admin_create(struct grid *grid, struct host *host, const char *grid_name,
                           const struct admin_settings *settings, struct error *error);
/* Once the host has stopped. It waits for an archive that is being read or written. Takes NULL. */
void admin_destroy(struct admin *admin);
