/* The flights are a binary heap ordered by arrival. */
#include "lib/sim/network.h"

enum { FLIGHTS_MAX = 1 << 17, OVERTAKING_MAX_MS = 200 };

struct network network_make(struct arena *arena, struct dice *dice)
{
    return (struct network){
        .arena = arena, .dice = dice, .heap = arena_take(arena, FLIGHTS_MAX * sizeof(void *))};
}

static bool is_earlier(const struct flight *a, const struct flight *b)
{
    if (a->arrival != b->arrival)
        return a->arrival < b->arrival;
    return a->held != b->held ? a->held : a->order < b->order;
}

static void schedule(struct network *network, struct flight *flight, lludp_time_ms arrival)
{
    assert_true(network->count < FLIGHTS_MAX);
    flight->arrival = arrival;
    size_t at = network->count++;
    for (; at > 0 && is_earlier(flight, network->heap[(at - 1) / 2]); at = (at - 1) / 2)
        network->heap[at] = network->heap[(at - 1) / 2];
    network->heap[at] = flight;
}

static void launch(struct network *network, struct link *link, lludp_bytes bytes,
                   lludp_time_ms arrival)
{
    struct flight *flight = network->spares;
    if (flight)
        network->spares = flight->next_spare;
    else
        flight = arena_take(network->arena, sizeof *flight);
    assert_true(bytes.size <= sizeof flight->bytes);
    flight->link = link;
    flight->order = network->next_order++;
    flight->held = false;
    flight->size = bytes.size;
    memcpy(flight->bytes, bytes.data, bytes.size);
    schedule(network, flight, arrival);
}

static bool is_lost(struct link *link, struct dice *dice)
{
    if (!link->burst_left && dice_chance(dice, link->conditions.burst_chance))
        link->burst_left = link->conditions.burst_length;
    if (!link->burst_left)
        return dice_chance(dice, link->conditions.loss);
    link->burst_left--;
    return true;
}

/* When the datagram has passed the bottleneck, or LLUDP_NEVER if the queue has no room. */
static lludp_time_ms pass_bottleneck(struct link *link, size_t size, lludp_time_ms now)
{
    uint64_t rate = link->conditions.rate_bytes_per_s;
    if (!rate)
        return now;
    if (link->busy_until_us < now * 1000)
        link->busy_until_us = now * 1000;
    if ((link->busy_until_us - now * 1000) * rate / 1000000 + size > link->conditions.queue_bytes)
        return LLUDP_NEVER;
    link->busy_until_us += size * 1000000 / rate;
    return link->busy_until_us / 1000;
}

void network_send(struct network *network, struct link *link, lludp_bytes bytes, lludp_time_ms now)
{
    const struct conditions *conditions = &link->conditions;
    struct dice *dice = network->dice;
    link->offered++;
    lludp_time_ms arrival = pass_bottleneck(link, bytes.size, now);
    if (arrival == LLUDP_NEVER || is_lost(link, dice)) {
        link->dropped++;
        return;
    }
    arrival += conditions->delay_ms;
    if (dice_chance(dice, conditions->reordering))
        arrival += dice_below(dice, conditions->reorder_ms + 1);
    launch(network, link, bytes, arrival);
    if (dice_chance(dice, conditions->duplication))
        launch(network, link, bytes, arrival + dice_below(dice, conditions->duplicate_lag_ms + 1));
}

lludp_time_ms network_next_arrival(const struct network *network)
{
    return network->count ? network->heap[0]->arrival : LLUDP_NEVER;
}

struct flight *network_take(struct network *network)
{
    struct flight **heap = network->heap;
    struct flight *first = heap[0];
    struct flight *last = heap[--network->count];
    size_t at = 0;
    for (size_t child = 1; child < network->count; at = child, child = 2 * at + 1) {
        if (child + 1 < network->count && is_earlier(heap[child + 1], heap[child]))
            child++;
        if (!is_earlier(heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

void network_release(struct network *network, struct flight *flight)
{
    flight->next_spare = network->spares;
    network->spares = flight;
}

void network_hold(struct network *network, struct flight *flight, lludp_time_ms until)
{
    flight->order = network->next_order++;
    flight->held = true;
    schedule(network, flight, until);
}

struct conditions hostile_conditions(struct dice *dice)
{
    struct conditions conditions = {.delay_ms = 2 + dice_below(dice, 150)};
    conditions.loss = dice_between(dice, 0, 0.3F);
    if (dice_chance(dice, 0.3)) {
        conditions.loss /= 2;
        conditions.burst_length = 2 + dice_below(dice, 8);
        conditions.burst_chance = conditions.loss / conditions.burst_length;
    }
    conditions.duplication = dice_between(dice, 0, 0.1F);
    conditions.duplicate_lag_ms = dice_below(dice, conditions.delay_ms);
    conditions.reordering = dice_between(dice, 0, 0.3F);
    conditions.reorder_ms = dice_below(dice, OVERTAKING_MAX_MS - conditions.duplicate_lag_ms);
    return conditions;
}
