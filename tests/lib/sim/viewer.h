/* One run of a viewer, from its login until it quits or crashes. It acknowledges, resends, pings
 * and counts loss as Firestorm 7.2 does. Tests set the members of the first group at any time. */
#pragma once

#include "lib/sim/audit.h"
#include "lib/sim/network.h"

#include <lludp/client.h>
#include <lludp/events.h>

enum { VIEWER_UNACKED_MAX = 4096, VIEWER_ACKS_MAX = 8192, VIEWER_GAPS_MAX = 4096 };

/* A sequence number, and when it was noted. */
struct stamp {
    uint32_t sequence;
    lludp_time_ms at;
};

struct viewer_unacked {
    uint32_t sequence;
    lludp_bytes payload;
    lludp_time_ms due;
    unsigned retries_left;
};

/* The viewer's end of the circuit. */
struct viewer_circuit {
    uint32_t next_sequence;
    struct viewer_unacked unacked[VIEWER_UNACKED_MAX];
    size_t unacked_count;
    unsigned resends, given_up;

    uint32_t acks[VIEWER_ACKS_MAX];
    size_t ack_count;
    lludp_time_ms acks_due;

    struct stamp *remembered; /* reliable numbers, for telling duplicates */
    size_t remembered_count;
    unsigned discarded; /* resends of what it had */

    bool has_received;
    uint32_t expected, highest;
    struct stamp gaps[VIEWER_GAPS_MAX];
    size_t gap_count;
    unsigned lost; /* the figure by which it lowers its throttle */

    uint8_t ping_id;
    lludp_time_ms ping_sent_at, ping_due, pong_at;
    uint32_t ping_ms;
};

struct viewer {
    struct link down, up;
    lludp_message_number drop_number; /* the next `drop_count` of this message are lost */
    unsigned drop_count;
    lludp_message_number unknown_number; /* dropped, and never acknowledged */
    bool never_acks;
    bool never_gives_up;     /* instead of after three resends */
    bool no_agent_updates;   /* but those that the test sends */
    bool no_handshake_reply; /* likewise */
    bool ignores_content;    /* for tests that send it nonsense */
    bool crashed;            /* it neither sends nor reads */
    uint32_t stall_ms_per_s; /* it does not run for the first part of every second */
    lludp_time_ms stalled_until;
    double attention; /* see picture_draw() */
    uint32_t throttle_bits_per_s;
    lludp_vec3 camera, direction;
    float draw_distance_m;

    struct sim *sim;
    lludp_session session;
    lludp_address address;
    uint32_t server_ip;
    struct viewer_circuit circuit;
    struct audit audit;
    struct log handled;
    struct picture picture;
    lludp_uuid cache_id;
    uint32_t use_circuit_code_sequence;
    bool started, admitted, greeted, arrived, disconnected;
    size_t waiting; /* datagrams in its socket during a stall */
    lludp_time_ms frame_due, agent_update_due;

    /* The host's side. */
    lludp_client *client;
    uint32_t avatar_id;
    lludp_vec3 start;
    unsigned connected_events, closed_events, warnings;
    lludp_close_reason close_reason;
    lludp_time_ms closed_at;
};

/* Sends UseCircuitCode, and goes on from there by itself. */
void viewer_connect(struct viewer *viewer);

/* These return the sequence number. `flags` is LLUDP_PACKET_RELIABLE or 0. */
uint32_t viewer_send(struct viewer *viewer, uint8_t flags, lludp_message_number number,
                     const void *message);
uint32_t viewer_send_payload(struct viewer *viewer, uint8_t flags, lludp_bytes payload);
bool viewer_awaits_ack(const struct viewer *viewer, uint32_t sequence);

/* A payload that starts with the message number and the agent and session ids. */
lludp_writer viewer_begin(struct viewer *viewer, lludp_message_number number);

/* Sends a message that holds nothing but the two ids and zeros, reliably. */
uint32_t viewer_send_bare(struct viewer *viewer, lludp_message_number number);
uint32_t viewer_say(struct viewer *viewer, int32_t channel);
void viewer_complete_movement(struct viewer *viewer);
void viewer_reply_to_handshake(struct viewer *viewer);
/* Shared out in the proportions of Firestorm's default. */
void viewer_set_throttle(struct viewer *viewer, uint32_t bits_per_s);
void viewer_send_throttles(struct viewer *viewer,
                           const float bits_per_s[LLUDP_THROTTLE_CATEGORIES]);

/* For the simulation's loop, and between the viewer's two source files. */
lludp_time_ms viewer_next_deadline(const struct viewer *viewer);
lludp_time_ms viewer_awake_at(const struct viewer *viewer, lludp_time_ms time);
void viewer_tick(struct viewer *viewer);
void viewer_receive(struct viewer *viewer, lludp_bytes datagram);
void viewer_handle(struct viewer *viewer, const struct record *record);
void viewer_frame(struct viewer *viewer);
