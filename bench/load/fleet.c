#include "load/fleet.h"

#include <stdlib.h>
#include <unistd.h>

#define TICK MILLISECONDS(2)
#define LOGOUT_LIMIT SECONDS(6)
enum { FRAME_TICKS_MAX = 10, VIEWERS_PER_TICK = 25, LEAVING_PER_TICK = 2 };

struct fleet *fleet_create(const struct options *options, unsigned size)
{
    struct fleet *fleet = allocate(1, sizeof *fleet);
    fleet->options = options;
    fleet->server = (pid_t)options->pid;
    fleet->size = size;
    fleet->viewers = allocate(size, sizeof *fleet->viewers);
    fleet->http = http_create();
    scene_init(&fleet->findings.scene, size, (uint32_t)options->prims);
    crowd_init(&fleet->findings.crowd, size);
    fleet->findings.crowd.has_obstacles = options->obstacles;
    for (unsigned number = 0; number < size; number++)
        fleet->viewers[number] =
            (struct viewer){.number = number, .options = options, .findings = &fleet->findings};
    report("server_mb_before", process_resident_mb(fleet->server));
    return fleet;
}

void fleet_tick(struct fleet *fleet)
{
    time_us now = clock_us();
    if (now < fleet->next_tick)
        sleep_until(fleet->next_tick);
    fleet->next_tick = (now > fleet->next_tick ? now : fleet->next_tick) + TICK;

    unsigned frame_ticks = (fleet->size + VIEWERS_PER_TICK - 1) / VIEWERS_PER_TICK;
    if (frame_ticks > FRAME_TICKS_MAX)
        frame_ticks = FRAME_TICKS_MAX;
    unsigned turn = (unsigned)(fleet->ticks++ % frame_ticks);
    if (turn == 0) {
        now = clock_us();
        if (fleet->frame_started)
            histogram_add(&fleet->frames, now - fleet->frame_started);
        fleet->frame_started = now;
    }
    http_run(fleet->http);
    time_us wall_clock_lead = wall_clock_lead_us();
    for (unsigned number = turn; number < fleet->size; number += frame_ticks)
        viewer_run(&fleet->viewers[number], wall_clock_lead);
}

void fleet_run_for(struct fleet *fleet, time_us duration)
{
    for (time_us end = clock_us() + duration; clock_us() < end;)
        fleet_tick(fleet);
}

struct meter fleet_meter_since(const struct fleet *fleet, struct meter before)
{
    const struct findings *findings = &fleet->findings;
    struct meter meter = {
        .time_s = (double)clock_us() / 1e6 - before.time_s,
        .server_cpu_s = process_cpu_s(fleet->server) - before.server_cpu_s,
        .client_cpu_s = process_cpu_s(getpid()) - before.client_cpu_s,
        .bytes = -before.bytes,
        .datagrams = -before.datagrams,
        .resent = -before.resent,
        .avatar_updates = (double)findings->avatar_updates - before.avatar_updates,
        .animation_messages = (double)findings->animation_messages - before.animation_messages,
    };
    for (unsigned number = 0; number < fleet->size; number++) {
        const struct circuit *circuit = &fleet->viewers[number].circuit;
        meter.bytes += (double)circuit->link.bytes;
        meter.datagrams += (double)circuit->link.datagrams;
        meter.resent += (double)circuit->resent;
    }
    return meter;
}

struct meter fleet_meter(const struct fleet *fleet)
{
    return fleet_meter_since(fleet, (struct meter){0});
}

void fleet_report_memory(struct fleet *fleet)
{
    fleet_run_for(fleet, fleet->last_login + SECONDS(fleet->options->rest_seconds) - clock_us());
    report("server_mb", process_resident_mb(fleet->server));
}

unsigned squad_count(struct squad squad, enum viewer_stage stage)
{
    unsigned count = 0;
    for (unsigned number = squad.first; number < squad.end; number++)
        count += squad.fleet->viewers[number].stage == stage;
    return count;
}

/* Takes a viewer whose login has begun one step further, and returns whether it is done. */
static bool advance(struct viewer *viewer, enum entry entry)
{
    if (viewer->session.stage == SESSION_REFUSED)
        viewer_close(viewer);
    if (viewer->stage != VIEWER_OUTSIDE || viewer->session.stage != SESSION_READY)
        return viewer->stage >= VIEWER_PRESENT;
    if (entry != ENTRY_LOG_IN_ONLY)
        viewer_connect(viewer);
    return entry == ENTRY_LOG_IN_ONLY;
}

void squad_enter(struct squad squad, enum entry entry)
{
    struct fleet *fleet = squad.fleet;
    unsigned at_once = entry == ENTRY_RUSH ? fleet->size : (unsigned)fleet->options->at_once;
    unsigned oldest = squad.first, next = squad.first;
    time_us progressed = clock_us();
    while (oldest < squad.end &&
           clock_us() - progressed < SECONDS(fleet->options->timeout_seconds)) {
        for (; next < squad.end && next - oldest < at_once; next++) {
            struct session *session = &fleet->viewers[next].session;
            if (session->stage == SESSION_IDLE)
                session_start(session, fleet->http, fleet->options, next,
                              plaza_spot(entry >= ENTRY_PLAZA ? PLAZA_RADIUS_M : 0));
        }
        for (unsigned number = oldest; number < next; number++) {
            if (advance(&fleet->viewers[number], entry) && number == oldest) {
                oldest++;
                fleet->last_login = progressed = clock_us();
            }
        }
        fleet_tick(fleet);
    }
}

void squad_await_scene(struct squad squad)
{
    struct fleet *fleet = squad.fleet;
    time_us deadline = clock_us() + SECONDS(fleet->options->timeout_seconds);
    for (unsigned number = squad.first; number < squad.end; number++) {
        while (fleet->viewers[number].stage == VIEWER_PRESENT &&
               !scene_is_complete(&fleet->findings.scene, number) && clock_us() < deadline)
            fleet_tick(fleet);
    }
}

void squad_leave(struct squad squad)
{
    struct fleet *fleet = squad.fleet;
    for (unsigned number = squad.first; number < squad.end; number++) {
        viewer_log_out(&fleet->viewers[number]);
        if (number % LEAVING_PER_TICK == 0)
            fleet_tick(fleet);
    }
    time_us deadline = clock_us() + LOGOUT_LIMIT;
    while (squad_count(squad, VIEWER_LEAVING) > 0 && clock_us() < deadline)
        fleet_tick(fleet);
    for (unsigned number = squad.first; number < squad.end; number++)
        viewer_close(&fleet->viewers[number]);
}

void fleet_finish(struct fleet *fleet)
{
    /* Only the workload's own clients count: a flooder may well be dropped. */
    struct squad clients = {fleet, 0, (unsigned)fleet->options->clients};
    report("clients_present", squad_count(clients, VIEWER_PRESENT));
    report_histogram("client_frame", &fleet->frames);
    double dropped = 0, poll_errors = 0, malformed = 0, kernel_drops = 0;
    for (unsigned number = 0; number < clients.end; number++) {
        dropped += fleet->viewers[number].dropped;
        poll_errors += fleet->viewers[number].session.poll_errors;
    }
    squad_leave((struct squad){fleet, 0, fleet->size});
    for (unsigned number = 0; number < clients.end; number++) {
        malformed += (double)fleet->viewers[number].circuit.malformed;
        kernel_drops += (double)fleet->viewers[number].kernel_drops;
    }
    report("clients_dropped", dropped);
    report("event_poll_errors", poll_errors);
    report("malformed_messages", malformed);
    report("client_socket_drops", kernel_drops);

    const time_us rest = SECONDS(fleet->options->rest_seconds);
    const pid_t server = fleet->server;
    fleet_destroy(fleet);
    if (rest > 0) {
        sleep_until(clock_us() + rest);
        report("server_mb_after_leaving", process_resident_mb(server));
    }
}

void fleet_destroy(struct fleet *fleet)
{
    http_destroy(fleet->http);
    scene_free(&fleet->findings.scene);
    crowd_free(&fleet->findings.crowd);
    chat_free(&fleet->findings.chat);
    free(fleet->viewers);
    free(fleet);
}
