/* Putting a region's parts together, and taking them apart. */
#include "host/tenant.h"

#include <stdlib.h>

#include "world/chat.h"

/* Logins that the region has yet to admit or refuse. */
enum { SPARE_SESSIONS = 1024 };

static bool assemble(struct tenant *tenant, const struct region_config *config,
                     const struct frontend_config *frontend, struct error *error)
{
    /* The tenant's own copy goes without the flag, since it must still withdraw the region. */
    struct region_hold lease = tenant->lease;
    lease.is_in_doubt = &tenant->is_in_doubt;
    struct region_config completed = *config;
    completed.lease = &lease;
    completed.silence_timeout_ms = frontend->silence_timeout_ms;
    completed.handover_timeout_ms = frontend->handover_timeout_ms;
    tenant->region = region_create(&completed, error);
    if (!tenant->region)
        return false;
    tenant->presence = presence_create((size_t)region_capacity(tenant->region) +
                                       region_child_capacity(tenant->region) + SPARE_SESSIONS);
    tenant->events = tenant->presence ? event_queues_create(tenant->presence, 0) : NULL;
    if (!tenant->events)
        return error_no_memory(error);
    tenant->frontend = frontend_create(tenant->region, tenant->events, frontend, error);
    return tenant->frontend != NULL;
}

static void on_seed(const struct session *session, uint32_t features, void *region)
{
    region_seed_answered(region, session, features);
}

static bool open_site(struct tenant *tenant, const struct region_config *config,
                      struct capabilities *capabilities, struct error *error)
{
    tenant->site = (struct capabilities_config){
        .region_id = config->record.id,
        .grid = config->grid,
        .region = tenant->region,
        .presence = tenant->presence,
        .events = tenant->events,
        .whisper_range_m = CHAT_WHISPER_RANGE_M,
        .say_range_m = CHAT_SAY_RANGE_M,
        .shout_range_m = CHAT_SHOUT_RANGE_M,
        .on_seed = on_seed,
        .context = tenant->region,
    };
    if (!capabilities_add(capabilities, &tenant->site, error))
        return false;
    tenant->capabilities = capabilities;
    return true;
}

struct tenant *tenant_start(const struct region_config *config,
                            const struct frontend_config *frontend,
                            struct capabilities *capabilities, struct error *error)
{
    struct tenant *tenant = calloc(1, sizeof *tenant);
    if (!tenant) {
        error_no_memory(error);
        return NULL;
    }
    tenant->lease = *config->lease;
    if (assemble(tenant, config, frontend, error) &&
        open_site(tenant, config, capabilities, error) &&
        region_start(tenant->region, tenant->presence, error))
        return tenant;
    struct error ignored;
    tenant_destroy(tenant, "", &ignored);
    return NULL;
}

bool tenant_destroy(struct tenant *tenant, const char *reason, struct error *error)
{
    if (tenant->region)
        region_stop(tenant->region, reason);
    if (tenant->capabilities)
        capabilities_remove(tenant->capabilities, &tenant->site);
    frontend_destroy(tenant->frontend);
    const bool is_saved = !tenant->region || region_destroy(tenant->region, error);
    event_queues_destroy(tenant->events);
    presence_destroy(tenant->presence);
    free(tenant);
    return is_saved;
}
