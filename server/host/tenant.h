/* One region in this process, with the parts that serve it. */
#pragma once

#include <sys/queue.h>

#include "host/host.h"
#include "region/runner.h"
#include "viewer/capabilities.h"

/* In the order of creation. */
struct tenant {
    struct region_hold lease;
    _Atomic bool is_in_doubt; /* see struct region_hold */
    struct region *region;
    struct presence *presence;
    struct event_queues *events;
    struct frontend *frontend;
    struct capabilities_config site;
    struct capabilities *capabilities; /* once the site is among them */
    const char *reason_to_stop;        /* once a review has one */
    TAILQ_ENTRY(tenant) among_tenants;
};

/* Loads the region, binds its port and starts its thread. */
struct tenant *tenant_start(const struct region_config *config,
                            const struct frontend_config *frontend,
                            struct capabilities *capabilities, struct error *error);

/* Dismisses its people with this reason, saves and frees. False if the last save failed. */
bool tenant_destroy(struct tenant *tenant, const char *reason, struct error *error);
