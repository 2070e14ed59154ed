/* One viewer in one region, from the login that announces it until it has left.
 *
 * A client pointer is valid until the handler of lludp_on_client_closed() returns; keep a
 * lludp_client_id for longer. Messages are sent with the lludp_send_...() functions of
 * <lludp/messages.h>. They queue, also before the viewer connects, and fail with LLUDP_CLOSED once
 * the client is closing or with LLUDP_FULL when a megabyte is waiting. */
#ifndef LLUDP_CLIENT_H
#define LLUDP_CLIENT_H

#include <lludp/entity.h>
#include <lludp/messages.h>

LLUDP_BEGIN_API

/* What login, or a neighbouring region, told the viewer. Text is copied. */
typedef struct lludp_session {
    lludp_uuid agent_id;
    lludp_uuid session_id;
    lludp_uuid secure_session_id;
    uint32_t circuit_code;
    const char *first_name;
    const char *last_name;
    bool child; /* it will look in from next door, and gets its handshake on connecting */
    bool estate_manager;
    void *user_data;
    /* May grow. */
} lludp_session;

/* Admits the UseCircuitCode that names this session. An earlier client of the same agent is kicked,
 * and its closed event comes before this returns (from a handler: before the new one connects).
 * LLUDP_FULL past `max_clients`; LLUDP_INVALID for a null id, or a circuit code in use. */
lludp_status lludp_region_expect_sized(lludp_region *region, const lludp_session *session,
                                       size_t session_size, lludp_client **client);
static inline lludp_status lludp_region_expect(lludp_region *region, const lludp_session *session,
                                               lludp_client **client)
{
    return lludp_region_expect_sized(region, session, sizeof *session, client);
}

/* Never 0, and never names another client. */
typedef uint64_t lludp_client_id;

lludp_client_id lludp_client_id_of(const lludp_client *client);
/* NULL once the client is closing. */
lludp_client *lludp_region_find_client(const lludp_region *region, lludp_client_id id);
lludp_client *lludp_region_find_agent(const lludp_region *region, lludp_uuid agent_id);

const lludp_session *lludp_client_session(const lludp_client *client);
lludp_uuid lludp_client_agent_id(const lludp_client *client);
void *lludp_client_user_data(const lludp_client *client);
/* Zeros until the viewer connects. */
lludp_address lludp_client_address(const lludp_client *client);

/* How far the viewer has come. A later stage is greater. */
typedef enum lludp_stage {
    LLUDP_STAGE_EXPECTED,  /* no UseCircuitCode yet */
    LLUDP_STAGE_CONNECTED, /* no handshake sent yet */
    LLUDP_STAGE_GREETED,   /* the handshake is not answered yet */
    LLUDP_STAGE_PRESENT,   /* it is sent the scene */
} lludp_stage;

lludp_stage lludp_client_stage(const lludp_client *client);

/* The host's answer to lludp_on_complete_agent_movement(): sends AgentMovementComplete and makes
 * the client a root agent. Its avatar is the entity with the agent's id. */
lludp_status lludp_client_move_into_region(lludp_client *client, lludp_vec3 position,
                                           lludp_vec3 look_at, uint32_t unix_time_s);

/* The avatar has left for another region, and the viewer goes on looking in. Call it before
 * removing the avatar, its attachments, or a seat that is `in_transit`: this viewer carries those
 * along, so only the others are sent their kills. A later CompleteAgentMovement brings no new
 * handshake. A child that sends UseCircuitCode from a new address starts afresh there, and is
 * `connected` again. */
void lludp_client_make_child(lludp_client *client);
bool lludp_client_is_root(const lludp_client *client);

/* In this region's coordinates. A root agent's follows its AgentUpdates and its avatar. */
void lludp_client_viewpoint_sized(const lludp_client *client, lludp_viewpoint *viewpoint,
                                  size_t viewpoint_size);
static inline lludp_viewpoint lludp_client_viewpoint(const lludp_client *client)
{
    lludp_viewpoint viewpoint;
    lludp_client_viewpoint_sized(client, &viewpoint, sizeof viewpoint);
    return viewpoint;
}

/* Viewers send AgentUpdate only to their avatar's region, whose host passes the viewpoint on. It
 * may lie outside this region. LLUDP_INVALID for a root agent, or a number that is not finite. */
lludp_status lludp_client_set_viewpoint_sized(lludp_client *client,
                                              const lludp_viewpoint *viewpoint,
                                              size_t viewpoint_size);
static inline lludp_status lludp_client_set_viewpoint(lludp_client *client,
                                                      const lludp_viewpoint *viewpoint)
{
    return lludp_client_set_viewpoint_sized(client, viewpoint, sizeof *viewpoint);
}

/* A viewer's AgentThrottle is for all its regions together, and goes only to its avatar's. This is
 * the part that this region may use, for a root agent or a child, within
 * `client_limit_bytes_per_s`. It replaces the sum of the requested rates, and they remain as
 * weights. 0 restores their sum. */
void lludp_client_set_bandwidth(lludp_client *client, uint32_t bytes_per_s);

enum {
    LLUDP_VIEWER_SEEDED = 1 << 0, /* its seed capability has been answered */
    LLUDP_VIEWER_OBJECT_ANIMATION = 1 << 1,
    LLUDP_VIEWER_WINDLIGHT = 1 << 2,
    LLUDP_VIEWER_EXTENDED_ENVIRONMENT = 1 << 3,
    LLUDP_VIEWER_PBR = 1 << 4,
    LLUDP_VIEWER_PBR_TERRAIN = 1 << 5,
};

/* The features that a name in the seed request reveals; mostly 0. Callable from any thread. */
unsigned lludp_viewer_feature_of(const char *capability, uint32_t region_size_m);

/* What had been withheld for lack of a feature follows. */
void lludp_client_add_features(lludp_client *client, unsigned features);
unsigned lludp_client_features(const lludp_client *client);

/* Send ObjectProperties or ObjectPropertiesFamily, as the host's `object_properties` has them when
 * they leave. Requests for one prim merge. */
lludp_status lludp_client_send_properties(lludp_client *client, uint32_t local_id);
lludp_status lludp_client_send_properties_family(lludp_client *client, uint32_t local_id,
                                                 uint32_t request_flags);

/* Describes an entity again to this viewer alone: when it shows an edit that the host has refused,
 * or when the host's `object_flags` would now answer differently. */
lludp_status lludp_client_resend_entity(lludp_client *client, uint32_t local_id);

/* When the host's `parcel_overlay` would now answer differently for this viewer alone. */
void lludp_client_resend_overlay(lludp_client *client);

/* Marks that agent's avatar as the Prey of this viewer's coarse locations, and lists it however far
 * away it is. The null id ends that. The host decides who may track whom. */
void lludp_client_set_tracked_agent(lludp_client *client, lludp_uuid agent_id);

/* Changes the session's `estate_manager`. A viewer that is present gets a new handshake. */
void lludp_client_set_estate_manager(lludp_client *client, bool estate_manager);

typedef enum lludp_estate_list {
    LLUDP_ESTATE_ALLOWED_AGENTS = 1,
    LLUDP_ESTATE_ALLOWED_GROUPS = 2,
    LLUDP_ESTATE_BANNED_AGENTS = 4,
    LLUDP_ESTATE_MANAGERS = 8,
} lludp_estate_list;

/* Sends `setaccess`, 63 ids to a message. */
lludp_status lludp_client_send_estate_list(lludp_client *client, lludp_uuid invoice,
                                           uint32_t estate_id, lludp_estate_list list,
                                           const lludp_uuid *ids, size_t count);

enum {
    LLUDP_CLOSE_DISABLE_SIMULATOR = 1 << 0, /* tell the viewer to drop the region */
    LLUDP_CLOSE_FORCE = 1 << 1, /* discard what is queued, and wait for no acknowledgement */
};

/* Neither waits, and only the first of them counts. The closed event comes later, from the next
 * receive or update; the last messages are then resent for a few seconds until acknowledged.
 * A kick shows its reason to a root agent, and merely disconnects a child. */
void lludp_client_close(lludp_client *client, unsigned options);
void lludp_client_kick(lludp_client *client, const char *reason);

typedef struct lludp_client_statistics {
    uint64_t datagrams_received, bytes_received;
    uint64_t datagrams_sent, bytes_sent;
    uint64_t lost;       /* reliable datagrams of ours that were not acknowledged in time */
    uint64_t duplicates; /* reliable datagrams of the viewer's that had been handled already */
    uint64_t refused;
    uint32_t round_trip_ms;
    uint32_t retransmission_timeout_ms;
    uint32_t unacknowledged; /* datagrams */
    uint32_t queued_bytes;
    uint32_t queued_entities;
    uint32_t requested_bytes_per_s; /* the viewer's throttle, within the limit */
    uint32_t allowed_bytes_per_s;   /* its bandwidth here; less while the path is congested */
    /* May grow. */
} lludp_client_statistics;

void lludp_client_statistics_of_sized(const lludp_client *client,
                                      lludp_client_statistics *statistics, size_t statistics_size);
static inline lludp_client_statistics lludp_client_statistics_of(const lludp_client *client)
{
    lludp_client_statistics statistics;
    lludp_client_statistics_of_sized(client, &statistics, sizeof statistics);
    return statistics;
}

LLUDP_END_API

#endif
