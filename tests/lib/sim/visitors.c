/* Bringing viewers into a simulation, and what tests ask about them. */
#include "lib/sim/sim.h"

#include <stdlib.h>

enum {
    VIEWER_IP = 0x0A000001,
    SERVER_IP = 0x0A0000FE,
    FIRST_PORT = 20000,
    ARRIVAL_LIMIT_MS = 60000,
    SETTLE_MS = 2000,
    FIRST_PING_GUESS_MS = 200,
};

struct viewer *sim_viewer(struct sim *sim)
{
    assert_true(sim->viewer_count < VIEWERS_MAX);
    struct viewer *viewer = arena_take(&sim->arena, sizeof *viewer);
    viewer->address = (lludp_address){VIEWER_IP, (uint16_t)(FIRST_PORT + sim->viewer_count)};
    sim->viewers[sim->viewer_count++] = viewer;
    viewer->sim = sim;
    viewer->server_ip = SERVER_IP;
    viewer->down.viewer = viewer->up.viewer = viewer;
    sim_set_conditions(viewer, (struct conditions){.delay_ms = DEFAULT_DELAY_MS});
    viewer->session = (lludp_session){.circuit_code = (uint32_t)sim->viewer_count + 1000,
                                      .first_name = "Ann",
                                      .last_name = "Tester",
                                      .user_data = viewer};
    viewer->session.agent_id = scene_random_id(sim);
    viewer->session.session_id = scene_random_id(sim);
    viewer->session.secure_session_id = scene_random_id(sim);
    viewer->throttle_bits_per_s = DEFAULT_THROTTLE_BITS_PER_S;
    viewer->start = viewer->camera = (lludp_vec3){128, 128, 25};
    viewer->direction = (lludp_vec3){1, 0, 0};
    viewer->draw_distance_m = 64;
    viewer->circuit.next_sequence = viewer->audit.next_sequence = 1;
    viewer->circuit.pong_at = sim->now;
    viewer->circuit.ping_ms = FIRST_PING_GUESS_MS;
    viewer->audit.tallies = arena_take(&sim->arena, LOCAL_ID_LIMIT * sizeof(struct tally));
    viewer->picture.arena = &sim->arena;
    viewer->picture.agent_id = viewer->session.agent_id;
    return viewer;
}

struct viewer *sim_viewer_after(const struct viewer *earlier)
{
    struct viewer *viewer = sim_viewer(earlier->sim);
    viewer->picture.agent_id = viewer->session.agent_id = earlier->session.agent_id;
    viewer->cache_id = earlier->cache_id;
    picture_load_cache(&viewer->picture, &earlier->picture);
    return viewer;
}

void sim_expect(struct viewer *viewer)
{
    assert_int_equal(lludp_region_expect(viewer->sim->region, &viewer->session, &viewer->client),
                     LLUDP_OK);
}

struct viewer *sim_log_in(struct viewer *viewer)
{
    if (!viewer->client)
        sim_expect(viewer);
    viewer_connect(viewer);
    return viewer;
}

struct viewer *sim_enter(struct viewer *viewer)
{
    sim_log_in(viewer);
    if (!viewer->session.child && !viewer->no_handshake_reply)
        assert_true(sim_run_until(viewer->sim, viewer_has_avatar, viewer, ARRIVAL_LIMIT_MS));
    sim_run(viewer->sim, SETTLE_MS);
    return viewer;
}

struct viewer *sim_join(struct sim *sim)
{
    return sim_enter(sim_viewer(sim));
}

void sim_set_conditions(struct viewer *viewer, struct conditions conditions)
{
    viewer->down.conditions = viewer->up.conditions = conditions;
}

const void *sim_decode(struct sim *sim, const struct record *record)
{
    void *message = NULL;
    assert_int_equal(
        lludp_message_decode(record->number, record->body, &sim->decode_space, &message), LLUDP_OK);
    return message;
}

const void *viewer_last(struct viewer *viewer, lludp_message_number number)
{
    return sim_decode(viewer->sim, log_last(&viewer->handled, number));
}

size_t viewer_count(const struct viewer *viewer, lludp_message_number number)
{
    return log_count(&viewer->handled, number);
}

struct viewer *viewer_of(const lludp_client *client)
{
    return lludp_client_user_data(client);
}

struct thing *viewer_avatar(const struct viewer *viewer)
{
    struct thing *avatar = scene_at(viewer->sim, viewer->avatar_id);
    assert_non_null(avatar);
    return avatar;
}

const struct tally *viewer_tally(const struct viewer *viewer, const struct thing *thing)
{
    return &viewer->audit.tallies[thing->local_id];
}

lludp_client_statistics viewer_statistics(const struct viewer *viewer)
{
    assert_non_null(viewer->client);
    return lludp_client_statistics_of(viewer->client);
}

bool viewer_has_avatar(struct viewer *viewer)
{
    return viewer->arrived && viewer->avatar_id &&
           picture_shows(&viewer->picture, viewer->avatar_id);
}

bool viewer_is_closed(struct viewer *viewer)
{
    return viewer->closed_events > 0;
}

void sim_tell(struct viewer *viewer, unsigned number)
{
    lludp_chat_from_simulator chat = {.from_name = "Host",
                                      .message = arena_format(&viewer->sim->arena, "%u", number)};
    assert_int_equal(lludp_send_chat_from_simulator(viewer->client, &chat), LLUDP_OK);
}

unsigned sim_told_number(struct sim *sim, const struct record *chat)
{
    const lludp_chat_from_simulator *decoded = sim_decode(sim, chat);
    return (unsigned)strtoul(decoded->message, NULL, 10);
}
