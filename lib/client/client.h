/* One viewer: its session, its circuit, what flows out to it, and the state of its dispatch. */
#pragma once

#include "client/agent_update.h"
#include "client/editing.h"
#include "client/fetches.h"
#include "client/methods.h"
#include "stream/images.h"
#include "stream/land.h"
#include "stream/offers.h"
#include "stream/properties.h"
#include "stream/transfers.h"
#include "stream/view.h"
#include "wire/schema.h"

#include <lludp/client.h>
#include <lludp/region.h>

enum life {
    LIFE_OPEN,
    LIFE_CLOSING,   /* the host has not been told yet */
    LIFE_LINGERING, /* the host has forgotten it; its last messages are on their way */
};

/* Messages that wait behind a job, in order. */
struct parked {
    struct parked_message *first, *last;
    size_t bytes;
};

struct job_list {
    lludp_job *first, *last;
};

struct lludp_client {
    lludp_region *region;
    lludp_client_id id; /* a serial number above its index in the region */
    enum life life;
    lludp_stage stage;
    lludp_close_reason close_reason;
    bool forced;
    bool arriving; /* CompleteAgentMovement awaits the host's answer */
    bool paused;
    bool asking; /* one of its messages is being handled */
    bool cache_empty;
    bool handshake_owed, handshake_in_flight;
    uint8_t task_turn;
    lludp_time_ms stage_since; /* or since lingering; LLUDP_NEVER until an update stamps it */
    lludp_time_ms greeted_at;

    struct identity identity;
    struct bucket intake;
    uint64_t datagrams_received, bytes_received, duplicates, refused;
    struct agent_update_filter agent_updates;
    unsigned jobs_pending;
    struct job_list later_jobs; /* all that are pending but the first */
    struct parked parked;

    struct view view;
    struct land_view land;
    struct properties properties;
    struct images images;
    struct transfers transfers;
    struct offers offers;
    struct fetches fetches;
    struct circuit circuit;

    struct editing editing;
    struct method_table methods;
    lludp_handler *handlers;
    size_t handler_count;
    lludp_time_ms warnings_since;
    unsigned warning_count;
    uint8_t warned_about[(MESSAGE_TYPE_COUNT + 7) / 8];

    lludp_session session;
    char names[];
};

static inline uint32_t client_index(const lludp_client *client)
{
    return (uint32_t)client->id;
}

/* client.c */

/* Has the client served by the first update at or after `when`. */
void client_wake(lludp_client *client, lludp_time_ms when);
void client_enter_stage(lludp_client *client, lludp_stage stage);

/* False if the client has had its share of warnings for now. */
__attribute__((format(printf, 2, 3))) bool client_warn(lludp_client *client, const char *format,
                                                       ...);

/* receive.c */

/* How many more messages the client may send now; negative while it is in debt. */
int64_t client_intake_left(lludp_client *client);

/* send.c: queues past any limit, also while closing. */
lludp_status client_queue(lludp_client *client, lludp_category category,
                          lludp_message_number number, const void *message);

/* lifecycle.c */

/* The client that a UseCircuitCode lets in, now connected; or NULL. */
lludp_client *client_admit(lludp_region *region, const lludp_datagram *datagram,
                           const lludp_use_circuit_code *request);
void client_begin_close(lludp_client *client, lludp_close_reason reason, unsigned options);
void client_log_out(lludp_client *client);

/* Tells the host of every client that is closing, unless one of its handlers is running. */
void clients_finish_closing(lludp_region *region);
void client_destroy(lludp_client *client);

/* handshake.c */

void client_owe_handshake(lludp_client *client);
void client_send_handshake(lludp_client *client);

/* service.c */

/* Sends what is due. Returns when to come back; the client may be gone if that is LLUDP_NEVER. */
lludp_time_ms client_serve(lludp_client *client);

/* Wakes the client for whatever a received datagram has left to do. */
void client_schedule(lludp_client *client);
