/* How a region tells its viewers' side what happens, without knowing of it. Every member is set,
 * and is called on the region's thread. */
#pragma once

#include <lludp/entity.h>

#include "world/chat.h"
#include "world/effects.h"

struct actor;
struct admission;
struct agent;
struct error;
struct inventory_item;
struct notice;
struct object;
struct parcel;
struct prim;

/* What the region's thread has been doing since the last report. */
struct region_load {
    float period_s;
    float punctuality;    /* 1 if the report is on time, less if the thread was held up */
    float busy_share;     /* of the period, on the processor */
    float stepping_share; /* of the period, moving avatars */
    uint32_t control_changes;
};

enum teleport_way {
    TELEPORT_TO_LOCATION,
    TELEPORT_TO_LANDMARK,
    TELEPORT_HOME,
    TELEPORT_INVITED,
    TELEPORT_FORCED,
    TELEPORT_SENT_HOME,
    TELEPORT_ACROSS_BORDER,
};

/* What an agent's viewer looks at, and how much it takes. */
struct viewing {
    lludp_viewpoint viewpoint;
    uint32_t requested_bytes_per_s; /* for all regions together */
    uint64_t bytes_sent;
    bool is_connected;
    bool has_settled; /* it has shown that it knows its avatar to be here */
};

/* Where a viewer finds a region. */
struct region_contact {
    uint64_t handle;
    uint32_t size_m;
    lludp_address address;
    const char *seed_url;
};

struct region_observer {
    void *context;

    /* False refuses the agent. An earlier visit of the same agent has left when it returns. */
    bool (*agent_expected)(struct agent *agent, void *context);
    void (*agent_seeded)(struct agent *agent, uint32_t features);
    void (*agent_teleported)(struct agent *agent, enum teleport_way way);
    /* It is to end the visit, and show the user this sentence. The agent leaves later. */
    void (*agent_dismissed)(struct agent *agent, const char *reason);
    void (*agent_told)(struct agent *agent, const char *text);

    /* Its avatar and attachments are about to be removed, and its viewer will go on looking in. */
    void (*agent_becomes_child)(struct agent *agent, void *context);
    struct viewing (*viewing_of)(const struct agent *agent);
    /* `viewpoint` is NULL unless it is a child's and has changed. A rate of 0 is all of it. */
    void (*viewing_set)(struct agent *agent, const lludp_viewpoint *viewpoint,
                        uint32_t bytes_per_s);
    /* The neighbour expects the agent's viewer. False if that cannot be told now. */
    bool (*neighbour_opened)(struct agent *agent, const struct region_contact *contact,
                             void *context);
    /* A child's standing has changed in its avatar's region. */
    void (*standing_outdated)(struct agent *agent, void *context);

    /* The steps of a journey to another region. `journey_ready` is to send the viewer there, and is
     * false if it cannot. `reason` is a sentence for the user. */
    void (*journey_begun)(struct agent *agent, enum teleport_way way);
    void (*journey_admitted)(struct agent *agent, enum teleport_way way);
    bool (*journey_ready)(struct agent *agent, enum teleport_way way,
                          const struct admission *target);
    void (*journey_failed)(struct agent *agent, enum teleport_way way, const char *reason,
                           bool was_sent_on, void *context);
    void (*journey_over)(struct agent *agent, bool has_left, void *context);
    /* A child has got its avatar, as yet without attachments. False if its visit ends instead. */
    bool (*traveller_arrived)(struct agent *agent, void *context);
    /* It stays a child, though its viewer has asked to enter. */
    void (*traveller_turned_away)(struct agent *agent);

    /* `changes` are AVATAR_... bits. */
    void (*avatar_changed)(struct agent *agent, unsigned changes, void *context);
    /* Its appearance or hover height has changed, perhaps before the agent has arrived. */
    void (*appearance_changed)(struct agent *agent, void *context);
    /* Its god level, estate role, groups or trusting friends have changed. `before` is its actor
     * until then. */
    void (*standing_changed)(struct agent *agent, const struct actor *before, void *context);
    void (*chat_heard)(struct agent *listener, lludp_uuid speaker_id, const char *speaker_name,
                       const struct chat_line *line);
    void (*effects_seen)(struct agent *viewer, const struct effect *const *effects, size_t count);
    void (*sound_heard)(struct agent *listener, const struct sound *sound, void *context);

    /* Of the world's objects and of attachments. One that is removed is about to be freed. */
    void (*object_added)(const struct object *object, void *context);
    void (*object_removed)(const struct object *object, void *context);
    /* `what` is LLUDP_CHANGED_... bits. */
    void (*prim_changed)(const struct prim *prim, unsigned what, void *context);
    /* The root of a physical object, at each step that moves it. */
    void (*prim_moved)(const struct prim *root, const lludp_motion *motion, void *context);
    /* Of a prim that `selector` has selected. */
    void (*properties_changed)(struct agent *selector, const struct prim *prim);
    void (*physics_changed)(struct agent *selector, const struct prim *prim);

    /* Its edits were refused a place in the wearer's item, and will not be tried again. */
    void (*attachment_not_saved)(struct agent *wearer, const struct object *attachment,
                                 const struct error *error);
    /* It has been committed to the agent's inventory. */
    void (*item_received)(struct agent *owner, const struct inventory_item *item);

    void (*patch_changed)(uint32_t patch, void *context);
    /* Edits have begun to go unsaved, or with NULL, are saved again. */
    void (*saving_changed)(struct agent *agent, const struct error *failure);
    /* Its settings or cells, and so perhaps who is on it. */
    void (*parcel_changed)(const struct parcel *parcel, void *context);
    /* A parcel's cells, or how it is coloured for someone. */
    void (*overlay_changed)(void *context);
    /* The parcel is closed to the agent, who is near it or has been stopped by it. */
    void (*border_met)(struct agent *agent, const struct parcel *parcel, bool has_collided,
                       void *context);

    /* The region's settings, or the estate's flags or owner. */
    void (*settings_changed)(void *context);
    void (*covenant_changed)(void *context);
    /* For everyone in the region. */
    void (*announced)(const struct agent *speaker, const char *text, void *context);
    void (*restart_nears)(struct agent *agent, unsigned seconds, void *context);
    void (*restart_cancelled)(void *context);
    /* `recipient` is NULL if the notice is for the region, or its recipient is not here. */
    void (*notice_received)(struct agent *recipient, const struct notice *notice, void *context);

    /* Every few seconds, while there are agents. */
    void (*report)(const struct region_load *load, void *context);

    /* It is to dismiss every agent, and call region_stop_now() once their viewers know. */
    void (*stopping)(const char *reason, void *context);
};
