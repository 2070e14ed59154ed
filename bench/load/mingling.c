/* The workloads about being there: a walking crowd, and chat beside a flood. */
#include "load/fleet.h"
#include "load/workloads.h"

#include <stdlib.h>

#define CHAT_PERIOD MILLISECONDS(250)
#define WARM_UP SECONDS(4)
#define LONGEST_MOVE SECONDS(2)
#define AGREEMENT_LIMIT SECONDS(15)
#define AGREEMENT_PERIOD MILLISECONDS(500)
#define CHAT_GRACE SECONDS(2)
enum { FLOOD_BURST_MAX = 200, FLOOD_CHAT_EVERY = 20 };

/* Has a random client say a line, if one is due. */
static void converse(struct fleet *fleet, time_us *due)
{
    if (clock_us() < *due)
        return;
    *due += CHAT_PERIOD;
    unsigned clients = (unsigned)fleet->options->clients;
    unsigned speaker = (unsigned)(drand48() * clients);
    char text[CHAT_TEXT_MAX];
    chat_compose(&fleet->findings.chat, &fleet->findings.crowd, speaker, clients, text);
    viewer_say(&fleet->viewers[speaker], text);
}

static void report_chat(const struct chat *chat)
{
    report_histogram("chat", &chat->latency);
    report("chat_heard", (double)chat->latency.count);
    report("chat_unheard", (double)chat->unheard);
}

static void report_cost(const struct fleet *fleet, struct meter spent)
{
    double client_seconds = fleet->size * spent.time_s;
    report("server_cpu_percent", 100 * spent.server_cpu_s / spent.time_s);
    report("client_cpu_percent", 100 * spent.client_cpu_s / spent.time_s);
    report("kbit_per_client_s", spent.bytes * 8 / 1000 / client_seconds);
    report("datagrams_per_client_s", spent.datagrams / client_seconds);
    report("avatar_updates_per_client_s", spent.avatar_updates / client_seconds);
    report("animations_per_client_s", spent.animation_messages / client_seconds);
    report("resent_percent", 100 * spent.resent / spent.datagrams);
}

static void gather(struct fleet *fleet)
{
    struct squad all = {fleet, 0, fleet->size};
    const struct crowd *crowd = &fleet->findings.crowd;
    struct meter before = fleet_meter(fleet);
    squad_enter(all, ENTRY_PLAZA);
    squad_await_scene(all);
    uint64_t present = squad_count(all, VIEWER_PRESENT);
    time_us deadline = clock_us() + SECONDS(fleet->options->timeout_seconds);
    while (crowd->known < present * present && clock_us() < deadline)
        fleet_tick(fleet);

    struct meter spent = fleet_meter_since(fleet, before);
    double prims_missing = 0;
    for (unsigned number = 0; number < fleet->size; number++)
        prims_missing += fleet->options->prims - fleet->findings.scene.held[number];
    report("gathering_s", spent.time_s);
    report("gathering_server_cpu_s", spent.server_cpu_s);
    report("prims_missing", prims_missing);
    report("avatars_missing", (double)fleet->size * fleet->size - (double)crowd->known);
}

/* Each stops at its next move, so that the last turn has as long to be seen as any other. */
static void stop_and_compare(struct fleet *fleet)
{
    struct crowd *crowd = &fleet->findings.crowd;
    for (unsigned number = 0; number < crowd->size; number++)
        crowd->walkers[number].gait = GAIT_STAND;
    fleet_run_for(fleet, LONGEST_MOVE);

    time_us stopped = clock_us();
    uint64_t disagreements;
    do {
        fleet_run_for(fleet, AGREEMENT_PERIOD);
        disagreements = crowd_disagreements(crowd);
    } while (disagreements > 0 && clock_us() - stopped < AGREEMENT_LIMIT);
    report("position_disagreements", (double)disagreements);
    if (disagreements == 0)
        report("agreed_within_s", (double)(clock_us() - stopped) / 1e6);
}

static void report_turns(const struct crowd *crowd)
{
    double turns = (double)crowd->turns, expected = turns * (crowd->size - 1);
    double seen = (double)crowd->others_turns.count;
    double settled = (double)crowd->others_staleness.count;
    report("turns", turns);
    report_histogram("own_turn", &crowd->own_turns);
    report("own_turns_missed_percent", 100 * (turns - (double)crowd->own_turns.count) / turns);
    report_histogram("others_turn", &crowd->others_turns);
    report_histogram("others_staleness", &crowd->others_staleness);
    report("others_turns_superseded_percent", 100 * (settled - seen) / expected);
    report("others_turns_never_seen_percent", 100 * (expected - settled) / expected);
}

void run_crowd(const struct options *options)
{
    struct fleet *fleet = fleet_create(options, (unsigned)options->clients);
    struct crowd *crowd = &fleet->findings.crowd;
    gather(fleet);
    for (unsigned number = 0; number < crowd->size; number++) {
        crowd->walkers[number].gait = GAIT_WANDER;
        crowd->walkers[number].next_move = clock_us() + (time_us)(drand48() * LONGEST_MOVE);
    }
    fleet_run_for(fleet, WARM_UP);

    crowd->measuring = true;
    fleet->frames = (struct histogram){0};
    struct meter before = fleet_meter(fleet);
    for (time_us due = clock_us(), end = due + SECONDS(options->seconds); clock_us() < end;) {
        converse(fleet, &due);
        fleet_tick(fleet);
    }
    crowd->measuring = false;
    report_cost(fleet, fleet_meter_since(fleet, before));
    fleet_report_memory(fleet);

    stop_and_compare(fleet);
    report_turns(crowd);
    report_chat(&fleet->findings.chat);
    fleet_finish(fleet);
}

/* Well-formed messages that each cost the server something: turns, pings and chat. */
static void flood_once(struct viewer *flooder, uint64_t count, time_us now)
{
    if (count % FLOOD_CHAT_EVERY == 0) {
        lludp_chat_from_viewer chat = {flooder->session.agent_id, flooder->session.session_id,
                                       "Flood", CHAT_SAY, 0};
        circuit_send(&flooder->circuit, 0, LLUDP_MESSAGE_CHAT_FROM_VIEWER, &chat);
    } else if (count % 2 == 0) {
        viewer_send_ping(flooder, now);
    } else {
        flooder->findings->crowd.walkers[flooder->number].heading = (float)(drand48() * M_PI);
        viewer_send_update(flooder, now);
    }
}

void run_flood(const struct options *options)
{
    struct fleet *fleet = fleet_create(options, (unsigned)options->clients + 1);
    struct squad all = {fleet, 0, fleet->size};
    struct viewer *flooder = &fleet->viewers[fleet->size - 1];
    squad_enter(all, ENTRY_CENTRE);
    squad_await_scene(all);
    fleet_run_for(fleet, WARM_UP);

    uint64_t sent = 0;
    struct meter before = fleet_meter(fleet);
    time_us start = clock_us(), due = start;
    for (time_us now = start; now < start + SECONDS(options->seconds); now = clock_us()) {
        uint64_t owed = (uint64_t)(options->flood_rate * (double)(now - start) / 1e6);
        for (int burst = 0;
             burst < FLOOD_BURST_MAX && sent < owed && flooder->stage == VIEWER_PRESENT; burst++)
            flood_once(flooder, sent++, now);
        converse(fleet, &due);
        fleet_tick(fleet);
    }
    struct meter spent = fleet_meter_since(fleet, before);
    report("flood_datagrams_per_s", (double)sent / spent.time_s);
    report("flooder_dropped", flooder->dropped);
    report_cost(fleet, spent);
    fleet_run_for(fleet, CHAT_GRACE);
    report_chat(&fleet->findings.chat);
    fleet_report_memory(fleet);
    fleet_finish(fleet);
}
