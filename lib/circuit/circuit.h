/* One reliable link to a viewer.
 *
 * It carries two kinds of traffic. An event, such as chat, is queued as bytes and resent as it is.
 * State, such as a prim, is built by its owner at the moment when there is room; the owner is told
 * whether it arrived, and after a loss sends what is true by then. Either way a datagram gets its
 * number as it leaves.
 *
 * send.c queues and transmits; recovery.c handles acknowledgements, losses and pings. */
#pragma once

#include "base/ring.h"
#include "circuit/congestion.h"
#include "circuit/received.h"
#include "circuit/round_trip.h"
#include "circuit/throttle.h"
#include "circuit/unacked.h"
#include "circuit/uplink.h"

enum {
    CIRCUIT_EVENT_BYTES_MAX = 1024 * 1024, /* queued and unacknowledged together */
    CIRCUIT_UNACKED_MAX = 4096,
    CIRCUIT_ACKS_OWED_MAX = 4096,
    CIRCUIT_IGNORED_MAX = 24, /* resends to a peer that acknowledges other things */
    RESEND_CHECK_MS = 100,
    PING_INTERVAL_MS = 5000,
};

struct circuit {
    struct uplink *uplink;
    lludp_address peer;
    uint32_t local_ip;
    uint32_t next_sequence;
    bool out_of_memory; /* the circuit has lost track of something, and must be closed */

    struct outgoing_list queues[LLUDP_CATEGORY_UNTHROTTLED + 1];
    uint32_t event_bytes;
    struct throttle throttle;
    struct bucket bucket;
    struct congestion congestion;

    struct unacked unacked;
    struct outgoing_list in_flight; /* in the order of sending */
    uint32_t in_flight_bytes;
    uint32_t next_order;
    uint32_t acked_order; /* of the latest first copy that was acknowledged */
    struct round_trip round_trip;
    unsigned backoff;
    lludp_time_ms acked_at; /* or when something last began to wait for that */
    lludp_time_ms probed_at;
    uint32_t excused_ms;   /* of pauses, since the last acknowledgement */
    struct ring abandoned; /* numbers of lost state, which the peer still sees as gaps */

    lludp_time_ms ping_due;
    lludp_time_ms pinged_at; /* LLUDP_NEVER once answered */
    uint8_t ping_id;
    uint32_t oldest_resent; /* since the last regular ping, if `has_resent` */
    bool has_resent;

    lludp_time_ms heard_at;
    struct ring acks_owed;
    uint64_t datagrams_sent, bytes_sent, lost;
    struct received received;
};

void circuit_init(struct circuit *circuit, struct uplink *uplink, uint32_t limit_bytes_per_s);
void circuit_connect(struct circuit *circuit, lludp_address peer, uint32_t local_ip);
void circuit_free(struct circuit *circuit);
/* Back to before circuit_connect(), but for the host's share of the throttle and the counts. */
void circuit_restart(struct circuit *circuit);

/* Receiving. */

/* Applies the acknowledgements that a datagram carries, appended or as a PacketAck. */
void circuit_hear(struct circuit *circuit, const lludp_packet *packet);
void circuit_hear_pong(struct circuit *circuit, uint8_t ping_id);

/* False if too many acknowledgements are owed already. */
bool circuit_acknowledge(struct circuit *circuit, uint32_t sequence);

/* Sending. A payload is a message's number and body. */

/* `flags` are LLUDP_PACKET_RELIABLE and LLUDP_PACKET_ZERO_CODED, which here means "if shorter". */
lludp_status circuit_queue(struct circuit *circuit, lludp_category category, uint8_t flags,
                           lludp_bytes payload);

/* Sends at once, whatever the allowance. `datagram` starts with a header, whose number is filled
 * in. Acknowledgements are appended to state if its writer has the capacity. */
void circuit_send_unreliable(struct circuit *circuit, lludp_category category,
                             lludp_writer *datagram);
void circuit_send_state(struct circuit *circuit, lludp_category category, lludp_writer *datagram,
                        struct outcome outcome);
/* The same for a message's struct that needs no splitting. */
void circuit_send_state_message(struct circuit *circuit, lludp_category category,
                                lludp_message_number number, const void *message,
                                struct outcome outcome);

/* Declares losses and sends pings, as the time requires. */
void circuit_run_timers(struct circuit *circuit);

/* The peer has said that it reads again: it is pinged, and its pause is not held against it,
 * up to `longest_pause_ms` in all until it next acknowledges something. */
void circuit_resume(struct circuit *circuit, uint32_t longest_pause_ms);

/* Sends what need not wait for the throttle. */
void circuit_send_urgent(struct circuit *circuit);
void circuit_send_acks(struct circuit *circuit);

/* The bytes that the throttle, the window and the region's limit allow now; perhaps negative. */
int64_t circuit_allowance(struct circuit *circuit);
/* Whether the allowance is spent by no more than a few datagrams. */
bool circuit_may_overdraw(struct circuit *circuit);
uint32_t circuit_rate_bytes_per_s(const struct circuit *circuit);

/* The throttled categories that have events queued. */
unsigned circuit_waiting(const struct circuit *circuit);
void circuit_send_queued(struct circuit *circuit, lludp_category category);

/* Closing. */

/* Lets the first few waiting replies leave at once, ahead of a last message. */
void circuit_hurry(struct circuit *circuit);
void circuit_discard_events(struct circuit *circuit);

/* Forgets all state in flight without telling its owners. */
void circuit_forget_state(struct circuit *circuit);

/* Whether every event has been sent and acknowledged. */
bool circuit_is_settled(const struct circuit *circuit);

/* When circuit_run_timers() is next needed. */
lludp_time_ms circuit_deadline(const struct circuit *circuit);

/* For the circuit's own files: takes a record out of flight; frees one that is in no list. */
void circuit_land(struct circuit *circuit, struct outgoing *outgoing);
void circuit_release(struct circuit *circuit, struct outgoing *outgoing);
