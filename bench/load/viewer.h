/* One simulated viewer: it enters, sends ten AgentUpdates a second, answers pings and leaves. It
 * fetches no assets. */
#pragma once

#include "load/chat.h"
#include "load/circuit.h"
#include "load/scene.h"
#include "load/session.h"

/* What all viewers write to. */
struct findings {
    struct scene scene;
    struct crowd crowd;
    struct chat chat;
    struct histogram circling_pings;
    uint64_t avatar_updates, animation_messages, cache_hits, cache_misses;
};

enum viewer_stage {
    VIEWER_OUTSIDE,    /* its session may be under way */
    VIEWER_CONNECTING, /* until UseCircuitCode is acked */
    VIEWER_LOOKING,    /* in from a neighbouring region */
    VIEWER_ENTERING,   /* until AgentMovementComplete */
    VIEWER_PRESENT,
    VIEWER_LEAVING,
    VIEWER_GONE,
};

enum cache_use { CACHE_NONE, CACHE_FILL, CACHE_WARM };

struct viewer {
    unsigned number;
    const struct options *options;
    struct findings *findings;
    enum viewer_stage stage;
    enum cache_use cache;
    /* If set, it is shown every message, and the findings are told of no prim or avatar. */
    void (*on_message)(struct viewer *viewer, const struct arrival *arrival);
    void *owner;
    bool is_child;
    bool dismissed; /* the server has said its last word */
    bool dropped;   /* it went without having asked to */
    time_us connected, last_heard, next_update, next_ping;
    uint64_t kernel_drops;                    /* read when it closes */
    uint64_t scene_bytes, scene_object_bytes; /* until its scene was complete */
    struct session session;
    struct circuit circuit;
    uint8_t ping_id;
    time_us pings_sent[UINT8_MAX + 1];
};

/* Once its session is ready. */
void viewer_connect(struct viewer *viewer);

bool viewer_is_open(const struct viewer *viewer);

/* Of an open viewer, as its avatar leaves for another region or comes from one. */
void viewer_become_child(struct viewer *viewer);
void viewer_become_root(struct viewer *viewer);

/* One frame. */
void viewer_run(struct viewer *viewer, time_us wall_clock_lead);

/* Reliably, if it is open. */
void viewer_send(struct viewer *viewer, lludp_message_number number, const void *message);
void viewer_say(struct viewer *viewer, const char *text);
void viewer_send_update(struct viewer *viewer, time_us now);
void viewer_send_ping(struct viewer *viewer, time_us now);
void viewer_log_out(struct viewer *viewer);

/* Without a word, from any stage. */
void viewer_close(struct viewer *viewer);

/* Takes the messages about prims and avatars, and returns false for any other. */
bool viewer_take_objects(struct viewer *viewer, const struct arrival *arrival);
