/* What the library asks of the program that embeds it. Every member may be NULL.
 *
 * These are called on the region's thread, in the middle of the library's work, so they must not
 * call anything that changes the region or a client. The struct is part of lludp_region_config,
 * and so cannot grow: a later callback would go at the end of that. */
#ifndef LLUDP_HOST_H
#define LLUDP_HOST_H

#include <lludp/entity.h>
#include <lludp/llsd.h>
#include <lludp/messages.h>

LLUDP_BEGIN_API

enum {
    LLUDP_PATCH_SIDE = 16, /* metres, and samples */
    LLUDP_PATCH_SAMPLES = LLUDP_PATCH_SIDE * LLUDP_PATCH_SIDE,
    LLUDP_OVERLAY_CELLS = 1024, /* in one chunk */
};

typedef struct lludp_host {
    void *context;

    /* Needed by lludp_entity_add(). */
    void (*describe)(void *handle, lludp_entity *entity, void *context);

    /* Adjusts a prim's LLUDP_OBJECT_... flags for one viewer, for the rights of groups or gods. */
    uint32_t (*object_flags)(const lludp_client *client, void *handle, uint32_t flags,
                             void *context);

    /* Needed by lludp_client_send_properties(). Starts as zeros; text lasts as for `describe`. */
    void (*object_properties)(const lludp_client *client, void *handle,
                              lludp_object_properties_object_data *properties, void *context);

    /* Replaces lludp_default_priority(). */
    float (*priority)(const lludp_viewpoint *viewpoint, const lludp_subject *subject,
                      void *context);

    /* Heights in rows from the south-west corner; x and y count patches. */
    void (*terrain_patch)(unsigned x, unsigned y, float heights[LLUDP_PATCH_SAMPLES],
                          void *context);

    /* One byte per 4 m cell, from cell `chunk * LLUDP_OVERLAY_CELLS` on, for this viewer. */
    void (*parcel_overlay)(const lludp_client *client, unsigned chunk,
                           uint8_t cells[LLUDP_OVERLAY_CELLS], void *context);

    /* Takes `body`, to send by the client's HTTP event queue. */
    lludp_status (*queue_event)(const lludp_client *client, const char *message, lludp_llsd *body,
                                void *context);

    /* Something that a viewer did wrong or that the host does not handle; at most a few lines a
     * minute for each client. `text` is one line of printable ASCII. */
    void (*warn)(const lludp_client *client, const char *text, void *context);
} lludp_host;

LLUDP_END_API

#endif
