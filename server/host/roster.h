/* The regions that run in this process, with their UDP ports and their share of descriptors. One
 * thread starts and stops them, and may read the list freely. Others visit it. */
#pragma once

#include <limits.h>
#include <pthread.h>

#include "host/tenant.h"

struct roster {
    struct grid *grid;
    const struct host_config *config;
    struct http_server *http;
    struct capabilities *capabilities;
    unsigned descriptor_limit;
    bool has_warned_of_descriptors;

    pthread_mutex_t lock; /* guards the list */
    TAILQ_HEAD(, tenant) tenants;
    _Atomic size_t count;
    uint8_t ports[(UINT16_MAX + 1) / CHAR_BIT]; /* a bit for each that a region has */
};

/* Also raises the process's limit on descriptors. */
void roster_init(struct roster *roster, struct grid *grid, const struct host_config *config);
/* Before a region is started. */
void roster_open(struct roster *roster, struct http_server *http,
                 struct capabilities *capabilities);

/* NULL if it is not here. */
struct tenant *roster_find(const struct roster *roster, lludp_uuid region_id);

struct tenant *roster_start(struct roster *roster, const struct region_record *record,
                            const struct region_hold *lease, struct error *error);

/* Waits for a region to stop, saves it and frees it. False if the last save failed. */
bool roster_end(struct roster *roster, struct tenant *tenant, const char *reason,
                struct error *error);
