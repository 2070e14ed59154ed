/* One region's side of the protocol, for all of its viewers.
 *
 * It does no I/O, reads no clock and starts no thread: feed it datagrams and the time, and it hands
 * back datagrams and its next deadline. <lludp/udp.h> does that for a socket. One thread owns a
 * region and its clients. */
#ifndef LLUDP_REGION_H
#define LLUDP_REGION_H

#include <lludp/host.h>
#include <lludp/job.h>
#include <lludp/settings.h>

LLUDP_BEGIN_API

/* Text is copied. */
typedef struct lludp_region_config {
    const char *name;
    const char *product; /* the kind of region, as shown in About Land */
    const char *version; /* the server's name and version */
    lludp_uuid id;
    uint32_t x_m, y_m; /* the south-west corner */
    uint32_t size_m;   /* a multiple of 256, up to 4096 */
    lludp_host host;
    lludp_executor executor;

    uint32_t max_clients;
    uint32_t max_entities;
    uint32_t admission_timeout_ms; /* from lludp_region_expect() until the viewer must be in */
    uint32_t silence_timeout_ms;   /* also for a viewer that talks but acknowledges nothing */
    uint32_t paused_timeout_ms;    /* the same, after AgentPause */
    uint32_t client_limit_bytes_per_s;
    uint32_t region_limit_bytes_per_s; /* for all clients together; 0 for no limit */

    float reprioritise_distance_m; /* how far a viewer moves before its range is worked out anew */
    bool cull_by_distance;         /* send only what lies within draw distance + the above + 16 m */
    bool wait_for_seed;            /* hold the scene, for a few seconds, for LLUDP_VIEWER_SEEDED */
    bool server_side_baking;       /* announce it; the host must then really bake */
    /* May grow. */
} lludp_region_config;

void lludp_region_defaults_sized(lludp_region_config *config, size_t config_size);
static inline lludp_region_config lludp_region_defaults(void)
{
    lludp_region_config config;
    lludp_region_defaults_sized(&config, sizeof config);
    return config;
}

/* NULL without memory, or for a size or limit that makes no sense. */
lludp_region *lludp_region_create_sized(const lludp_region_config *config, size_t config_size);
static inline lludp_region *lludp_region_create(const lludp_region_config *config)
{
    return lludp_region_create_sized(config, sizeof *config);
}

/* Clients that remain are closed without a word to their viewers. Not from within a handler. */
void lludp_region_destroy(lludp_region *region);

/* Viewers that are present get one new handshake, however many calls precede the next update. */
void lludp_region_set_settings_sized(lludp_region *region, const lludp_region_settings *settings,
                                     size_t settings_size, const lludp_estate_settings *estate,
                                     size_t estate_size);
static inline void lludp_region_set_settings(lludp_region *region,
                                             const lludp_region_settings *settings,
                                             const lludp_estate_settings *estate)
{
    lludp_region_set_settings_sized(region, settings, sizeof *settings, estate, sizeof *estate);
}

/* Likewise. The name is copied; without memory the old one stays. */
lludp_status lludp_region_set_name(lludp_region *region, const char *name);

typedef struct lludp_datagram {
    lludp_address peer;
    uint32_t local_ip; /* the address that the peer writes to, and replies leave from; or 0 */
    lludp_bytes bytes;
} lludp_datagram;

/* `send` must copy or send the bytes before it returns, and must not call the library. Datagrams
 * for one peer come together, those of equal size mostly in a row. */
void lludp_region_set_transport(lludp_region *region,
                                void (*send)(const lludp_datagram *datagram, void *context),
                                void *context);

/* Handles one datagram, calling the host's handlers. Anything may be passed: what is malformed, or
 * comes from no known viewer, is counted and dropped. */
void lludp_region_receive(lludp_region *region, const lludp_datagram *datagram, lludp_time_ms now);

/* Sends what is due, and returns when to call it again: LLUDP_NEVER if the region is idle, or `now`
 * if it paused long work so that datagrams can be received. Nothing is sent anywhere else, so
 * also call it after receiving, and after a round of any other calls to the library. */
lludp_time_ms lludp_region_update(lludp_region *region, lludp_time_ms now);

/* Whether no client remains, not even one that is still being sent its last message. */
bool lludp_region_is_empty(const lludp_region *region);

/* The patch is asked for again and sent to everyone. */
void lludp_region_terrain_changed(lludp_region *region, unsigned x, unsigned y);
void lludp_region_overlay_changed(lludp_region *region);

/* Sends the wind to the viewers that are present: m/s at 16 x 16 places over the whole region, in
 * rows from the south-west. Viewers have no wind until they are sent some. */
void lludp_region_send_wind(lludp_region *region, const float east[LLUDP_PATCH_SAMPLES],
                            const float north[LLUDP_PATCH_SAMPLES]);

/* 1 is full speed. */
void lludp_region_set_time_dilation(lludp_region *region, float dilation);

/* Sends SimStats, with the handshake's flags, to the root agents. */
void lludp_region_send_sim_stats(lludp_region *region, uint32_t object_capacity,
                                 const lludp_sim_stats_stat *stats, size_t count);

typedef struct lludp_region_statistics {
    uint32_t clients;
    uint32_t entities;
    uint64_t datagrams_received, bytes_received;
    uint64_t datagrams_sent, bytes_sent;
    uint64_t malformed;      /* datagrams that did not parse or decode */
    uint64_t unknown_sender; /* datagrams from no session */
    uint64_t refused;        /* with another's ids, reserved for servers, or past a limit */
    /* May grow. */
} lludp_region_statistics;

void lludp_region_statistics_of_sized(const lludp_region *region,
                                      lludp_region_statistics *statistics, size_t statistics_size);
static inline lludp_region_statistics lludp_region_statistics_of(const lludp_region *region)
{
    lludp_region_statistics statistics;
    lludp_region_statistics_of_sized(region, &statistics, sizeof statistics);
    return statistics;
}

LLUDP_END_API

#endif
