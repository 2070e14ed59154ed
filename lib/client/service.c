/* One client's turn: its timers, then everything that its throttle lets it be sent.
 *
 * The timers:
 *   admission    each step from login to the handshake's reply must follow within its time-out
 *   greeting     a handshake that was acknowledged but not answered is sent again
 *   seed         the scene waits a little for the features that the seed request reveals
 *   silence      nothing heard; or things heard, but nothing acknowledged
 *   linger       a closed client's last message is resent for a few seconds
 *   bulk data    looked over ten times a second, while there is any
 *   the circuit's own: resends and pings */
#include "base/arithmetic.h"
#include "client/bulk_data.h"
#include "client/dispatch.h"

enum {
    GREETING_REPEAT_MS = 5000,
    SEED_WAIT_MS = 5000,
    LINGER_MS = 6000,                            /* as long as a viewer waits for LogoutReply */
    SHARED_TURN_BYTES = 4 * LLUDP_DATAGRAM_FILL, /* for entities, while something else waits too */
};

enum task_source { TASK_EVENTS, TASK_PROPERTIES, TASK_FILES, TASK_ENTITIES, TASK_SOURCE_COUNT };

static unsigned waiting_bulk_data(const lludp_client *client)
{
    if (!bulk_data_is_active(client))
        return 0;
    return (images_waiting(&client->images) ? category_bit(LLUDP_CATEGORY_TEXTURE) : 0) |
           (transfers_waiting(&client->transfers) ? category_bit(LLUDP_CATEGORY_ASSET) : 0) |
           (offers_waiting(&client->offers) ? category_bit(LLUDP_CATEGORY_TASK) : 0);
}

static unsigned waiting_besides_entities(const lludp_client *client)
{
    return circuit_waiting(&client->circuit) | land_view_waiting(&client->land) |
           waiting_bulk_data(client) |
           (client->properties.queue.count ? category_bit(LLUDP_CATEGORY_TASK) : 0);
}

static unsigned waiting(const lludp_client *client)
{
    return waiting_besides_entities(client) | view_waiting(&client->view);
}

static void send_entities(lludp_client *client, lludp_category category, int64_t allowance)
{
    bool alone =
        !waiting_besides_entities(client) && view_waiting(&client->view) == category_bit(category);
    view_send(&client->view, category,
              alone || allowance < SHARED_TURN_BYTES ? allowance : SHARED_TURN_BYTES);
}

/* The sources within Task take turns, so that no flood of one holds up another. */
static void send_task(lludp_client *client, int64_t allowance)
{
    const bool ready[TASK_SOURCE_COUNT] = {
        [TASK_EVENTS] = client->circuit.queues[LLUDP_CATEGORY_TASK].count,
        [TASK_PROPERTIES] = client->properties.queue.count,
        [TASK_FILES] = offers_waiting(&client->offers),
        [TASK_ENTITIES] = view_waiting(&client->view) & category_bit(LLUDP_CATEGORY_TASK),
    };
    do
        client->task_turn = (uint8_t)((client->task_turn + 1) % TASK_SOURCE_COUNT);
    while (!ready[client->task_turn]);
    if (client->task_turn == TASK_EVENTS)
        circuit_send_queued(&client->circuit, LLUDP_CATEGORY_TASK);
    else if (client->task_turn == TASK_PROPERTIES)
        properties_send(&client->properties);
    else if (client->task_turn == TASK_FILES)
        offers_send(&client->offers);
    else
        send_entities(client, LLUDP_CATEGORY_TASK, allowance);
}

static void send_throttled(lludp_client *client)
{
    struct circuit *circuit = &client->circuit;
    unsigned categories;
    int64_t allowance;
    while (!circuit->out_of_memory && (categories = waiting(client)) &&
           (allowance = circuit_allowance(circuit)) > 0) {
        lludp_category category = throttle_choose(&circuit->throttle, categories);
        if (category == LLUDP_CATEGORY_TASK)
            send_task(client, allowance);
        else if (circuit->queues[category].count)
            circuit_send_queued(circuit, category);
        else if (category == LLUDP_CATEGORY_TEXTURE)
            images_send(&client->images);
        else if (category == LLUDP_CATEGORY_ASSET)
            transfers_send(&client->transfers);
        else if (land_view_waiting(&client->land) & category_bit(category))
            land_view_send(&client->land, category);
        else
            send_entities(client, category, allowance);
    }
}

static lludp_time_ms admission_deadline(const lludp_client *client)
{
    if (client->stage == LLUDP_STAGE_PRESENT)
        return LLUDP_NEVER;
    return client->stage_since + client->region->config.admission_timeout_ms;
}

static uint32_t patience_ms(const lludp_client *client)
{
    const lludp_region_config *config = &client->region->config;
    return client->paused ? config->paused_timeout_ms : config->silence_timeout_ms;
}

static void check_time_outs(lludp_client *client, lludp_time_ms now)
{
    enum { ABRUPTLY = LLUDP_CLOSE_DISABLE_SIMULATOR | LLUDP_CLOSE_FORCE };
    const struct circuit *circuit = &client->circuit;
    if (now >= admission_deadline(client))
        client_begin_close(client, LLUDP_CLOSED_NEVER_ARRIVED, ABRUPTLY);
    if (client->stage == LLUDP_STAGE_EXPECTED)
        return;
    if (now - circuit->heard_at >= patience_ms(client))
        client_begin_close(client, LLUDP_CLOSED_SILENT, ABRUPTLY);
    /* Judged by when it was last heard, so that plain silence is reported as such. */
    if (circuit->unacked.count && circuit->heard_at >= circuit->acked_at + patience_ms(client))
        client_begin_close(client, LLUDP_CLOSED_NOT_ACKNOWLEDGING, ABRUPTLY);
    if (circuit->out_of_memory)
        client_begin_close(client, LLUDP_CLOSED_NO_MEMORY, ABRUPTLY);
}

static lludp_time_ms greeting_due(const lludp_client *client)
{
    if (client->handshake_in_flight)
        return LLUDP_NEVER;
    if (client->handshake_owed)
        return 0;
    return client->stage == LLUDP_STAGE_GREETED ? client->greeted_at + GREETING_REPEAT_MS
                                                : LLUDP_NEVER;
}

static lludp_time_ms scene_due(const lludp_client *client)
{
    const struct view *view = &client->view;
    if (view->states || client->stage != LLUDP_STAGE_PRESENT ||
        !(view->root || client->session.child))
        return LLUDP_NEVER;
    bool wait = client->region->config.wait_for_seed && !(view->features & LLUDP_VIEWER_SEEDED);
    return wait ? client->stage_since + SEED_WAIT_MS : 0;
}

static bool has_more_to_send(const lludp_client *client)
{
    return waiting(client) || client->view.lanes[LANE_BLOCKED].count;
}

static lludp_time_ms serve_open(lludp_client *client, lludp_time_ms now)
{
    struct circuit *circuit = &client->circuit;
    if (now >= circuit->ping_due) /* often enough, and its memory stays out of the cache */
        editing_expire(&client->editing, now);
    circuit_run_timers(circuit);
    if (now >= greeting_due(client))
        client_send_handshake(client);
    if (now >= scene_due(client)) {
        view_start(&client->view, client->cache_empty);
        land_view_start(&client->land, client->view.viewpoint.avatar);
    }
    circuit_send_urgent(circuit);
    view_prepare(&client->view);
    view_send_own_avatar(&client->view);
    send_throttled(client);
    circuit_send_acks(circuit);

    if (circuit->out_of_memory || client->view.own_avatar_owed)
        return now;
    lludp_time_ms due = least(circuit_deadline(circuit), circuit->heard_at + patience_ms(client));
    due = least(least(due, admission_deadline(client)),
                least(greeting_due(client), scene_due(client)));
    if (bulk_data_is_active(client) || (client->parked.first && !client->jobs_pending))
        due = least(due, next_multiple(now, RESEND_CHECK_MS));
    return has_more_to_send(client) ? least(due, next_multiple(now, TICK_MS)) : due;
}

static lludp_time_ms serve_lingering(lludp_client *client, lludp_time_ms now)
{
    struct circuit *circuit = &client->circuit;
    if (!client->forced && !circuit_is_settled(circuit)) {
        circuit->backoff = 0; /* there is no time to be patient */
        circuit_run_timers(circuit);
    }
    circuit_send_urgent(circuit);
    send_throttled(client);
    circuit_send_acks(circuit);
    if (!client->forced && now - client->stage_since < LINGER_MS && !circuit_is_settled(circuit))
        return next_multiple(now, waiting(client) ? TICK_MS : RESEND_CHECK_MS);
    client_destroy(client);
    return LLUDP_NEVER;
}

lludp_time_ms client_serve(lludp_client *client)
{
    lludp_time_ms now = client->region->uplink.now;
    if (client->stage_since == LLUDP_NEVER)
        client->stage_since = now;
    if (client->life == LIFE_LINGERING)
        return serve_lingering(client, now);
    dispatch_parked(client);
    if (bulk_data_is_active(client))
        bulk_data_review(client);
    check_time_outs(client, now);
    if (client->life != LIFE_OPEN)
        return now;
    return client->stage == LLUDP_STAGE_EXPECTED ? admission_deadline(client)
                                                 : serve_open(client, now);
}

void client_schedule(lludp_client *client)
{
    lludp_time_ms now = client->region->uplink.now;
    if (client->circuit.acks_owed.count || client->view.own_avatar_owed || client->handshake_owed ||
        client->circuit.out_of_memory || client->life != LIFE_OPEN)
        client_wake(client, now);
    else if (has_more_to_send(client))
        client_wake(client, next_multiple(now, TICK_MS));
}
