/* The event loop, and the seeds. */
#include "lib/sim/sim.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    START_MS = 1000000,
    SOCKET_DATAGRAMS = 1024,
    SPIN_LIMIT = 10000,
    /* What the C library and cmocka may keep for themselves, such as the buffer of stdout. */
    HEAP_SLACK = 8192,
};

/* A sanitizer's report ends the process without cmocka, so the seed must be found from anywhere. */
static unsigned running_seed;
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

static void report_seed(void)
{
    if (running_seed)
        fprintf(stderr, "seed %u failed; rerun it with SKERRY_SEED=%u\n", running_seed,
                running_seed);
}

static struct viewer *viewer_at(const struct sim *sim, lludp_address address)
{
    for (size_t i = sim->viewer_count; i-- > 0;) {
        struct viewer *viewer = sim->viewers[i];
        if (viewer->started && viewer->address.ip == address.ip &&
            viewer->address.port == address.port)
            return viewer;
    }
    return NULL;
}

static void transport(const lludp_datagram *datagram, void *context)
{
    struct sim *sim = context;
    struct viewer *viewer = viewer_at(sim, datagram->peer);
    if (!viewer) {
        sim->strays++;
        return;
    }
    audit_datagram(viewer, datagram->bytes, datagram->local_ip);
    const struct log *sent = &viewer->audit.sent;
    if (viewer->drop_count && sent->records[sent->count - 1].number == viewer->drop_number)
        viewer->drop_count--;
    else
        network_send(&sim->network, &viewer->down, datagram->bytes, sim->now);
}

lludp_region_config sim_config(void)
{
    lludp_region_config config = lludp_region_defaults();
    config.name = "Proving Ground";
    config.x_m = REGION_X_M;
    config.y_m = REGION_Y_M;
    config.id.bytes[0] = 1;
    config.host = scene_host();
    config.wait_for_seed = false;
    config.max_clients = VIEWERS_MAX;
    return config;
}

struct sim *sim_open(void **state, const lludp_region_config *config)
{
    assert_int_equal(sim_teardown(state), 0);
    struct arena arena = arena_open();
    struct sim *sim = arena_take(&arena, sizeof *sim);
    *state = sim;
    sim->arena = arena;
    sim->dice.state = running_seed;
    sim->now = START_MS;
    sim->network = network_make(&sim->arena, &sim->dice);
    sim->config = config ? *config : sim_config();
    sim->config.host.context = sim;
    sim->heap_at_start = heap_bytes();
    sim->region = lludp_region_create(&sim->config);
    assert_non_null(sim->region);
    sim->settings.cache_id = scene_random_id(sim);
    lludp_region_set_settings(sim->region, &sim->settings, &sim->estate);
    lludp_region_set_transport(sim->region, transport, sim);
    scene_attend(sim);
    return sim;
}

/* After a failure the library may have been left in the middle of a call, so it is not touched. */
static int close_sim(struct sim *sim)
{
    bool sound = !sim->in_library;
    if (sound) {
        sim->closing = true;
        lludp_region_destroy(sim->region);
        if (heap_bytes() > sim->heap_at_start + HEAP_SLACK) {
            print_error("%zu bytes leaked\n", heap_bytes() - sim->heap_at_start);
            sound = false;
        }
    }
    arena_close(sim->arena);
    return sound ? 0 : -1;
}

int sim_teardown(void **state)
{
    struct sim *sim = *state;
    *state = NULL;
    if (!sim)
        return 0;
    report_seed();
    running_seed = 0;
    return close_sim(sim);
}

void sim_for_each_seed(void **state, unsigned quick_count, void (*property)(void **state))
{
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(report_seed);
    const char *only = getenv("SKERRY_SEED");
    unsigned first = only ? (unsigned)strtoul(only, NULL, 10) : 1;
    unsigned count = only ? 1 : seed_count(quick_count);
    for (running_seed = first; running_seed - first < count; running_seed++) {
        property(state);
        struct sim *sim = *state;
        *state = NULL;
        if (close_sim(sim) != 0) {
            report_seed();
            fail();
        }
    }
    running_seed = 0;
}

unsigned sim_seed(void)
{
    return running_seed;
}

static void update_region(struct sim *sim)
{
    sim->in_library = true;
    for (unsigned spins = 0;; spins++) {
        assert_true(spins < SPIN_LIMIT);
        sim->updates++;
        sim->region_due = lludp_region_update(sim->region, sim->now);
        if (sim->region_due > sim->now)
            break;
    }
    sim->in_library = false;
}

static void receive_in_region(struct sim *sim, const lludp_datagram *datagram)
{
    sim->in_library = true;
    lludp_region_receive(sim->region, datagram, sim->now);
    sim->in_library = false;
    sim->region_due = sim->now;
}

/* The bytes get a block of their own size, so that a sanitizer sees any read past their end. */
void sim_inject(struct sim *sim, lludp_address from, lludp_bytes datagram)
{
    const struct viewer *viewer = viewer_at(sim, from);
    uint8_t *exact = malloc(datagram.size ? datagram.size : 1);
    assert_non_null(exact);
    if (datagram.size)
        memcpy(exact, datagram.data, datagram.size);
    receive_in_region(
        sim, &(lludp_datagram){from, viewer ? viewer->server_ip : 0, {exact, datagram.size}});
    free(exact);
}

static void deliver(struct sim *sim, struct flight *flight)
{
    struct viewer *viewer = flight->link->viewer;
    lludp_bytes bytes = {flight->bytes, flight->size};
    lludp_time_ms awake_at = viewer_awake_at(viewer, sim->now);
    viewer->waiting -= flight->held;
    if (flight->link == &viewer->up) {
        receive_in_region(sim, &(lludp_datagram){viewer->address, viewer->server_ip, bytes});
    } else if (awake_at == sim->now) {
        viewer_receive(viewer, bytes);
    } else if (viewer->waiting < SOCKET_DATAGRAMS) {
        viewer->waiting++;
        network_hold(&sim->network, flight, awake_at);
        return;
    }
    network_release(&sim->network, flight);
}

/* Of events at one instant a viewer's timers come first, so that one that wakes from a stall
 * resends before it reads; the region is updated last, after all that it receives. */
static bool step(struct sim *sim, lludp_time_ms end)
{
    lludp_time_ms arrival = network_next_arrival(&sim->network);
    lludp_time_ms next = arrival < sim->region_due ? arrival : sim->region_due;
    struct viewer *ticking = NULL;
    for (size_t i = 0; i < sim->viewer_count; i++) {
        lludp_time_ms due = viewer_next_deadline(sim->viewers[i]);
        if (due <= next) {
            next = due;
            ticking = sim->viewers[i];
        }
    }
    if (next > end)
        return false;
    sim->now = next;
    if (ticking)
        viewer_tick(ticking);
    else if (arrival == next)
        deliver(sim, network_take(&sim->network));
    else
        update_region(sim);
    return true;
}

bool sim_run_until(struct sim *sim, bool (*done)(struct viewer *viewer), struct viewer *viewer,
                   lludp_time_ms limit_ms)
{
    lludp_time_ms end = sim->now + limit_ms;
    update_region(sim);
    do {
        if (done && done(viewer))
            return true;
    } while (step(sim, end));
    sim->now = end;
    return false;
}

void sim_run(struct sim *sim, lludp_time_ms duration_ms)
{
    sim_run_until(sim, NULL, NULL, duration_ms);
}
