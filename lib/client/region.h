/* A region's tables: its clients, what they share, and the host's handlers. */
#pragma once

#include "client/binding.h"
#include "client/client.h"

#include <lludp/region.h>

/* What the library does with a message before the host sees it. */
enum verdict {
    VERDICT_UNHANDLED, /* pass it on, and warn if nobody takes it */
    VERDICT_HANDLED,   /* pass it on if the host has subscribed */
    VERDICT_CONSUMED,
};

struct incoming {
    lludp_received received;
    const struct message_type *type; /* NULL, as `message` is, outside the schema */
    uint32_t sequence;
};

typedef enum verdict (*built_in_handler)(lludp_client *client, const struct incoming *incoming);

/* A row of the static dispatch table. */
struct route {
    built_in_handler built_in;
    bool never_waits; /* not even behind a job */
    bool is_ignored;  /* the host wants no warning if nothing takes it */
    handler_caller call;
    any_handler handler;
    void *context;
};

struct events {
    void (*connected)(lludp_client *, void *);
    void *connected_context;
    void (*closed)(lludp_client *, lludp_close_reason, void *);
    void *closed_context;
    void (*camera)(lludp_client *, const lludp_agent_update *, void *);
    void *camera_context;
    void (*transform)(lludp_client *, const lludp_object_transform *, void *);
    void *transform_context;
    void (*autopilot)(lludp_client *, lludp_vec3, void *);
    void *autopilot_context;
    void (*image_wanted)(lludp_client *, lludp_uuid, void *);
    void *image_wanted_context;
    void (*transfer_wanted)(lludp_client *, const lludp_transfer *, void *);
    void *transfer_wanted_context;
};

struct lludp_region {
    lludp_region_config config;
    lludp_region_settings settings;
    lludp_estate_settings estate;
    lludp_region_statistics statistics;
    void (*send)(const lludp_datagram *, void *);
    void *send_context;
    struct uplink uplink;

    /* By index. Lingering clients keep theirs, so there are more than `max_clients`. */
    lludp_client **clients;
    lludp_time_ms *due; /* apart from the clients, so that an update reads one flat array */
    uint32_t capacity;
    uint32_t index_limit; /* one past the highest in use */
    uint32_t closing_count;
    uint32_t next_serial;
    struct id_map by_address, by_circuit_code, by_agent; /* each gives index + 1 */

    uint32_t cursor;        /* where serving goes on */
    uint32_t first_starved; /* the client after the one that used up the region's limit */
    lludp_time_ms release_due;
    lludp_time_ms coarse_sent_at;
    uint64_t coarse_moves;

    unsigned handler_depth; /* while it is not 0, no client is announced as closed or freed */
    struct job_list waiting_jobs;
    struct events events;
    struct method_table generic_methods, estate_methods;
    struct route routes[MESSAGE_TYPE_COUNT];

    struct land land;
    struct scene scene;
    uint8_t expansion[LLUDP_DATAGRAM_MAX];
    lludp_decode_space decode_space;
};

static inline uint64_t address_key(lludp_address address)
{
    return (uint64_t)address.ip << 16 | address.port;
}

static inline lludp_client *region_client_in(const lludp_region *region, const struct id_map *map,
                                             uint64_t key)
{
    uint32_t found = id_map_get(map, key);
    return found ? region->clients[found - 1] : NULL;
}

/* The client at an index, if it is open. */
static inline lludp_client *region_open_client(const lludp_region *region, uint32_t index)
{
    lludp_client *client = region->clients[index];
    return client && client->life == LIFE_OPEN ? client : NULL;
}
