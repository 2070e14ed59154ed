/* A region, its host and its viewers on a simulated network, under a clock that jumps from one
 * event to the next. lludp_region_update() is called only when its contract asks for it, so a
 * deadline that the library fails to announce is missed, and shows.
 *
 *   SKERRY_SEEDS=5000   how many seeds each property test tries
 *   SKERRY_SEED=17      that seed alone */
#pragma once

#include "lib/sim/scene.h"
#include "lib/sim/viewer.h"

#include <lludp/region.h>

/* A test's entry for cmocka. Its simulation is closed, and checked for leaks, when it ends. */
#define SIM_TEST(test) cmocka_unit_test_teardown(test, sim_teardown)

enum {
    VIEWERS_MAX = 400,
    REGION_X_M = 256000,
    REGION_Y_M = 256256,
    DEFAULT_DELAY_MS = 10,
    DEFAULT_THROTTLE_BITS_PER_S = 4608000,
};

struct sim {
    struct arena arena;
    struct dice dice;
    lludp_time_ms now;
    struct network network;
    lludp_region_config config;
    lludp_region_settings settings;
    lludp_estate_settings estate;
    lludp_region *region;
    lludp_time_ms region_due;
    unsigned updates; /* calls of lludp_region_update() */
    unsigned strays;  /* datagrams for addresses at which no viewer ever was */
    struct host_scene scene;
    struct viewer *viewers[VIEWERS_MAX];
    size_t viewer_count;
    size_t heap_at_start;
    bool in_library, closing;
    uint8_t expansion[LLUDP_DATAGRAM_MAX];
    uint8_t payload[LLUDP_DATAGRAM_MAX];
    lludp_decode_space decode_space;
};

/* The library's defaults, with the model host's callbacks. */
lludp_region_config sim_config(void);

/* `config` may be NULL. The simulation is left in `*state` for sim_teardown(). */
struct sim *sim_open(void **state, const lludp_region_config *config);
int sim_teardown(void **state);

/* Runs `property` for each seed; it calls sim_open() once. A failure prints the seed. */
void sim_for_each_seed(void **state, unsigned quick_count, void (*property)(void **state));
unsigned sim_seed(void);

/* Both first call lludp_region_update(), for the sake of whatever the test has just done. */
void sim_run(struct sim *sim, lludp_time_ms duration_ms);
/* Whether `done` came true in time. It is asked after every event. */
bool sim_run_until(struct sim *sim, bool (*done)(struct viewer *viewer), struct viewer *viewer,
                   lludp_time_ms limit_ms);

/* A viewer of a new agent, or a new run of an earlier one's with its disk cache. The region has
 * not heard of it. */
struct viewer *sim_viewer(struct sim *sim);
struct viewer *sim_viewer_after(const struct viewer *earlier);
void sim_expect(struct viewer *viewer);
/* Expects and connects it, without running the clock. */
struct viewer *sim_log_in(struct viewer *viewer);
/* Logs it in, and runs until a small scene has settled. */
struct viewer *sim_enter(struct viewer *viewer);
struct viewer *sim_join(struct sim *sim);

void sim_set_conditions(struct viewer *viewer, struct conditions conditions);
/* Hands a datagram straight to the region. */
void sim_inject(struct sim *sim, lludp_address from, lludp_bytes datagram);

/* Valid until the next call. */
const void *sim_decode(struct sim *sim, const struct record *record);
/* The last message of that kind that the viewer handled, decoded. */
const void *viewer_last(struct viewer *viewer, lludp_message_number number);
size_t viewer_count(const struct viewer *viewer, lludp_message_number number);
struct viewer *viewer_of(const lludp_client *client);
struct thing *viewer_avatar(const struct viewer *viewer);
const struct tally *viewer_tally(const struct viewer *viewer, const struct thing *thing);
lludp_client_statistics viewer_statistics(const struct viewer *viewer);

/* For sim_run_until(). */
bool viewer_has_avatar(struct viewer *viewer);
bool viewer_is_closed(struct viewer *viewer);

/* Queues a ChatFromSimulator that carries `number` as its text. */
void sim_tell(struct viewer *viewer, unsigned number);
unsigned sim_told_number(struct sim *sim, const struct record *chat);

/* Turns the camera to everything in the cache, then says how what the viewer shows differs from
 * what the host has for it; NULL if in nothing. */
const char *viewer_difference(struct viewer *viewer);
void assert_same_scene(struct viewer *viewer);
bool viewer_shows(struct viewer *viewer, const struct thing *thing);

/* Fails the test unless the viewer holds the host's terrain and overlay. */
void assert_same_land(struct viewer *viewer);

/* Fails the test unless it parses. The caller frees the result. */
lludp_llsd *parse_notation(lludp_bytes notation);
