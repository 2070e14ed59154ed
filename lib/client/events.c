/* Subscriptions to the events that are not messages. */
#include "client/region.h"

void lludp_on_client_connected(lludp_region *region,
                               void (*handler)(lludp_client *client, void *context), void *context)
{
    region->events.connected = handler;
    region->events.connected_context = context;
}

void lludp_on_client_closed(lludp_region *region,
                            void (*handler)(lludp_client *client, lludp_close_reason reason,
                                            void *context),
                            void *context)
{
    region->events.closed = handler;
    region->events.closed_context = context;
}

void lludp_on_agent_camera(lludp_region *region,
                           void (*handler)(lludp_client *client, const lludp_agent_update *update,
                                           void *context),
                           void *context)
{
    region->events.camera = handler;
    region->events.camera_context = context;
}

void lludp_on_object_transform(lludp_region *region,
                               void (*handler)(lludp_client *client,
                                               const lludp_object_transform *transform,
                                               void *context),
                               void *context)
{
    region->events.transform = handler;
    region->events.transform_context = context;
}

void lludp_on_autopilot(lludp_region *region,
                        void (*handler)(lludp_client *client, lludp_vec3 target, void *context),
                        void *context)
{
    region->events.autopilot = handler;
    region->events.autopilot_context = context;
}

const char *lludp_close_reason_text(lludp_close_reason reason)
{
    static const char *const texts[] = {
        [LLUDP_CLOSED_BY_HOST] = "closed by the server",
        [LLUDP_CLOSED_LOGOUT] = "logged out",
        [LLUDP_CLOSED_KICKED] = "kicked",
        [LLUDP_CLOSED_REPLACED] = "replaced by a new login",
        [LLUDP_CLOSED_NEVER_ARRIVED] = "never arrived",
        [LLUDP_CLOSED_SILENT] = "fell silent",
        [LLUDP_CLOSED_NOT_ACKNOWLEDGING] = "stopped acknowledging",
        [LLUDP_CLOSED_NO_MEMORY] = "dropped for lack of memory",
    };
    return (size_t)reason < sizeof texts / sizeof texts[0] ? texts[reason] : "closed";
}
