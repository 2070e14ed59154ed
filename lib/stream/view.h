/* One viewer's picture of the scene: what it knows of each entity, and what it is still owed.
 *
 * Nothing is queued but slots, each at most once, so a slow viewer costs bounded memory and always
 * gets the newest state. The rules that keep the picture right under loss are in view_rules.c; the
 * order of turns is in view_order.c; view_send.c makes the datagrams. */
#pragma once

#include "circuit/circuit.h"
#include "stream/scene.h"

/* The state of one entity in one view. */
enum {
    KNOWN = 0x7,
    KNOWN_ABSENT = 0,
    KNOWN_KILLED,          /* absent, but the viewer's cache may hold it */
    KNOWN_UNSURE,          /* built, or absent */
    KNOWN_BUILDING,        /* likewise, and a full description is on its way */
    KNOWN_CACHED,          /* perhaps only in its cache, where kills miss it */
    KNOWN_BUILDING_CACHED, /* likewise, and a full description is on its way */
    KNOWN_COMPLETED,       /* live, then sent compressed for what the full form cannot hold */
    KNOWN_LIVE,

    OWED = 0x18, /* a description; each form covers those before it */
    OWED_PROBE = 0x08,
    OWED_COMPRESSED = 0x10,
    OWED_FULL = 0x18,
    OWED_MOTION = 0x20,
    OWED_TEXTURES = 0x40,
    OWED_ANIMATIONS = 0x80,
    OWED_LOOKS = 0x100,

    BUSY = 0x200, /* a description, probe, texture change or kill is in flight */
    COMPANION_BUSY = 0x400,
    MOTIONS = 0x3800, /* how many terse updates are in flight */
    ONE_MOTION = 0x800,
    OVERLAPPED = 0x4000, /* they may arrive out of order, so one more must follow */

    QUEUED = 0x8000,
};

/* What to send next about an entity. */
enum step {
    STEP_NOTHING,
    STEP_BLOCKED,       /* until something about another entity has been sent or settled */
    STEP_BEHIND_PARENT, /* a full description in the datagram of its parent's, or else blocked */
    STEP_PROBE,
    STEP_COMPRESSED,
    STEP_FULL,
    STEP_PLACEHOLDER,
    STEP_KILL,
    STEP_TEXTURES,
    STEP_MOTION,
    STEP_LOOKS,
    STEP_ANIMATIONS,
};

enum lane {
    LANE_AVATARS_NEAR,
    LANE_AVATARS_MIDDLE,
    LANE_AVATARS_FAR,
    LANE_PRIMS_NEAR,
    LANE_TOUR, /* the cell that the tour has reached */
    LANE_PRIMS_MIDDLE,
    LANE_PRIMS_FAR,
    LANE_TASK_COUNT,
    LANE_RESEND = LANE_TASK_COUNT,
    LANE_BLOCKED,
    LANE_COUNT,
};

/* A pass over the cells that may hold something to send, best first. */
struct tour {
    uint8_t *pending; /* a flag for each cell */
    struct stop *stops;
    uint16_t next_stop, stop_count;
    uint16_t current_cell;
    bool replan;
};

struct view {
    struct scene *scene;
    struct circuit *circuit;
    const lludp_client *client; /* only to pass to the host */
    lludp_time_ms *due;         /* lowered when there is something to send */
    lludp_uuid agent_id;
    uint32_t index; /* among the scene's views */
    bool root;
    bool cache_empty;
    unsigned features;

    uint16_t *states; /* by slot; NULL until the view starts */
    uint32_t log_read;
    uint32_t own_avatar;
    bool own_avatar_owed;
    lludp_uuid tracked_id; /* null for nobody */
    struct ring strays;    /* pairs: a root, and a prim that left it while only cached */

    struct ring lanes[LANE_COUNT];
    uint32_t task_count; /* in all task lanes */
    enum lane turn;
    unsigned turns_taken;
    struct tour tour;

    lludp_viewpoint viewpoint;
    lludp_viewpoint ordered_from; /* the viewpoint that the order was made for */
    lludp_time_ms ordered_at;
    lludp_viewpoint culled_from;
};

static inline void view_wake(struct view *view, lludp_time_ms when)
{
    if (when < *view->due)
        *view->due = when;
}

/* view.c */

/* The caller has filled in the members down to `agent_id`. Nothing is sent before view_start(). */
void view_open(struct view *view);
void view_start(struct view *view, bool cache_empty);
/* The circuit must have forgotten the view's datagrams, or be about to. */
void view_close(struct view *view);

/* Makes that entity, or none for 0, the viewer's own avatar. */
void view_adopt_avatar(struct view *view, uint32_t slot);
void view_add_features(struct view *view, unsigned features);
void view_set_camera(struct view *view, lludp_vec3 camera, lludp_vec3 direction,
                     float draw_distance_m);
/* For a viewer whose avatar is in another region. */
void view_look_in(struct view *view, const lludp_viewpoint *viewpoint);
void view_note_own_position(struct view *view);

/* RequestMultipleObjects. */
void view_request(struct view *view, uint32_t local_id);

/* False if there is no such entity. */
bool view_resend(struct view *view, uint32_t local_id);

void view_apply_change(struct view *view, uint32_t slot, unsigned changes);
void view_read_log(struct view *view);

/* Takes in the changes and the movement of the viewpoint, before a round of sending. */
void view_prepare(struct view *view);

/* view_rules.c */

enum step view_next_step(const struct view *view, uint32_t slot);
void view_owe(struct view *view, uint32_t slot, unsigned changes);
void view_note_sent(struct view *view, uint32_t slot, enum step step);
void view_note_outcome(struct view *view, uint32_t slot, enum step step, bool delivered);

/* Makes a cached entity due for the full description that builds it. */
void view_owe_building(struct view *view, uint32_t slot);

/* The prim has left its parent. */
void view_note_relinked(struct view *view, uint32_t slot, uint32_t former_parent);

/* The viewer has taken that entity and its descendants to another region, and is owed no kills. */
void view_forget_family(struct view *view, uint32_t top);

/* Becomes a holder of a new tombstone, unless the entity means nothing to this view. */
void view_hold(struct view *view, uint32_t slot);

/* Lets go of a tombstone once nothing about it remains to be done. */
void view_settle(struct view *view, uint32_t slot);

static inline float view_range_m(const struct view *view, const lludp_viewpoint *viewpoint)
{
    return viewpoint->draw_distance_m + view->scene->reprioritise_distance_m + 16;
}

/* view_order.c */

/* Gives the entity a turn, if it needs one and has none. */
void view_enqueue(struct view *view, uint32_t slot);
void view_enqueue_in(struct view *view, uint32_t slot, enum lane lane);
void view_enqueue_family(struct view *view, uint32_t top);

void view_tour_everything(struct view *view);
bool view_needs_culling(const struct view *view);
void view_follow_viewpoint(struct view *view);
void view_retry_blocked(struct view *view);
void view_end_tour(struct view *view);

/* The task lane whose turn it is, which is not empty; LANE_COUNT if nothing waits. */
enum lane view_next_lane(struct view *view);
uint32_t view_take_turn(struct view *view, enum lane lane);

/* The categories, of Task and Resend, in which something waits. */
unsigned view_waiting(const struct view *view);

/* view_send.c */

/* Stops at the first full datagram that takes it past the budget. */
void view_send(struct view *view, lludp_category category, int64_t budget_bytes);
void view_send_own_avatar(struct view *view);
