/* All the viewers, on one thread.
 *
 * Like real ones they read their sockets once a frame, and so the server never pays for waking
 * them. Times come from the kernel's stamps, and do not include the wait for that frame. Frames are
 * 2 ms long for a few viewers and 20 ms for many, and are spread evenly. */
#pragma once

#include "load/viewer.h"

struct fleet {
    const struct options *options;
    pid_t server;
    unsigned size;
    struct viewer *viewers;
    struct findings findings;
    struct http *http;
    uint64_t ticks;
    time_us next_tick, last_login;
    time_us frame_started;
    struct histogram frames;
};

/* Some of a fleet's viewers. */
struct squad {
    struct fleet *fleet;
    unsigned first, end;
};

/* Running totals, to be subtracted from later ones. */
struct meter {
    double time_s, server_cpu_s, client_cpu_s;
    double bytes, datagrams, resent, avatar_updates, animation_messages;
};

struct fleet *fleet_create(const struct options *options, unsigned size);

/* Logs everyone out, reports what holds for any workload, and frees the fleet. */
void fleet_finish(struct fleet *fleet);
/* Only frees it. Every viewer is closed. */
void fleet_destroy(struct fleet *fleet);

/* Sleeps until the next tick, and runs the viewers whose frame it is. */
void fleet_tick(struct fleet *fleet);
void fleet_run_for(struct fleet *fleet, time_us duration);

struct meter fleet_meter(const struct fleet *fleet);
struct meter fleet_meter_since(const struct fleet *fleet, struct meter before);

/* Reports the server's memory, --rest seconds after the last login. */
void fleet_report_memory(struct fleet *fleet);

enum entry {
    ENTRY_LOG_IN_ONLY, /* at the centre; a few at a time, and without connecting */
    ENTRY_CENTRE,      /* a few at a time */
    ENTRY_PLAZA,       /* a few at a time */
    ENTRY_RUSH,        /* in the plaza, all at once */
};

/* Returns when each is present, has failed, or nothing has moved for --timeout seconds. */
void squad_enter(struct squad squad, enum entry entry);

/* Until each has every prim or is gone, for at most --timeout seconds. */
void squad_await_scene(struct squad squad);

void squad_leave(struct squad squad);
unsigned squad_count(struct squad squad, enum viewer_stage stage);
