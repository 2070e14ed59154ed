/* Two tables give every series: its name, its help, and where its figure lies. */
#include "admin/metrics_text.h"

#include <string.h>

enum field_type { FIELD_BOOL, FIELD_U32, FIELD_U64, FIELD_I64, FIELD_FLOAT };

/* A row with no help is a further series of the metric above it. A name that ends in _total is a
 * counter's, and any other a gauge's. */
struct series {
    const char *name;
    const char *label; /* or NULL */
    size_t offset;
    enum field_type type;
    double per_unit; /* how many of the field's units make one of the metric's */
    const char *help;
};

#define ONE 1.0
#define MS 1e3
#define NS 1e9

// clang-format off
#define FIELD_OF(figures, member)                                                                  \
    offsetof(struct figures, member),                                                              \
    _Generic(((struct figures *)NULL)->member, bool: FIELD_BOOL, uint32_t: FIELD_U32,              \
             uint64_t: FIELD_U64, int64_t: FIELD_I64, float: FIELD_FLOAT)
#define SERVER(member) FIELD_OF(server_figures, member)
#define REGION(member) FIELD_OF(region_figures, member)

#define QUEUES(name, member, per_unit, help)                                                       \
    {name, "pool=\"hashing\"", SERVER(grid.queues[GRID_HASHING].member), per_unit, help},          \
    {name, "pool=\"reads\"", SERVER(grid.queues[GRID_READS].member), per_unit, NULL},              \
    {name, "pool=\"commits\"", SERVER(grid.queues[GRID_COMMITS].member), per_unit, NULL},          \
    {name, "pool=\"chores\"", SERVER(grid.queues[GRID_CHORES].member), per_unit, NULL}

static const struct series SERVER_SERIES[] = {
    {"process_start_time_seconds", NULL, SERVER(start_unix_s), ONE, "When the server started, in Unix time."},
    {"process_cpu_seconds_total", NULL, SERVER(process.processor_ns), NS, "Processor time, user and system."},
    {"process_resident_memory_bytes", NULL, SERVER(process.resident_bytes), ONE, "Memory in use."},
    {"process_virtual_memory_bytes", NULL, SERVER(process.virtual_bytes), ONE, "Address space in use."},
    {"process_open_fds", NULL, SERVER(process.descriptors), ONE, "Open descriptors."},
    {"process_max_fds", NULL, SERVER(process.max_descriptors), ONE, "The limit on open descriptors."},
    {"process_threads", NULL, SERVER(process.threads), ONE, "Threads."},

    {"skerry_regions_unresponsive", NULL, SERVER(silent_regions), ONE, "Running regions that were too busy to give their figures."},

    {"skerry_logins_total", "outcome=\"admitted\"", SERVER(login.outcomes[LOGIN_ADMITTED]), ONE, "Finished logins."},
    {"skerry_logins_total", "outcome=\"wrong_password\"", SERVER(login.outcomes[LOGIN_WRONG_PASSWORD]), ONE, NULL},
    {"skerry_logins_total", "outcome=\"rate_limited\"", SERVER(login.outcomes[LOGIN_RATE_LIMITED]), ONE, NULL},
    {"skerry_logins_total", "outcome=\"refused\"", SERVER(login.outcomes[LOGIN_REFUSED]), ONE, NULL},
    {"skerry_logins_total", "outcome=\"failed\"", SERVER(login.outcomes[LOGIN_FAILED]), ONE, NULL},
    {"skerry_logins_in_progress", NULL, SERVER(login.in_progress), ONE, "Logins that await their reply."},

    {"skerry_http_connections", NULL, SERVER(http.connections), ONE, "Open HTTP connections."},
    {"skerry_http_max_connections", NULL, SERVER(http.max_connections), ONE, "The limit on HTTP connections."},
    {"skerry_http_accepted_connections_total", NULL, SERVER(http.accepted), ONE, "HTTP connections accepted."},
    {"skerry_http_evicted_connections_total", NULL, SERVER(http.evicted), ONE, "HTTP connections closed to make room."},
    {"skerry_http_replies_total", "status=\"2xx\"", SERVER(http.replies[2]), ONE, "HTTP replies. An idle event poll ends in a 502."},
    {"skerry_http_replies_total", "status=\"3xx\"", SERVER(http.replies[3]), ONE, NULL},
    {"skerry_http_replies_total", "status=\"4xx\"", SERVER(http.replies[4]), ONE, NULL},
    {"skerry_http_replies_total", "status=\"5xx\"", SERVER(http.replies[5]), ONE, NULL},
    {"skerry_http_reply_bytes_total", NULL, SERVER(http.replied_bytes), ONE, "Bytes in the bodies of replies, apart from downloaded files."},
    {"skerry_http_held_bytes", "kind=\"bodies\"", SERVER(http.body_bytes), ONE, "Memory held for bodies being received and replies being sent."},
    {"skerry_http_held_bytes", "kind=\"replies\"", SERVER(http.reply_bytes), ONE, NULL},

    QUEUES("skerry_pool_threads", threads, ONE, "Threads in a pool."),
    QUEUES("skerry_pool_running_jobs", running, ONE, "Jobs being worked on."),
    QUEUES("skerry_pool_waiting_jobs", waiting, ONE, "Jobs that wait for a thread."),
    QUEUES("skerry_pool_finished_jobs_total", finished, ONE, "Jobs finished."),
    QUEUES("skerry_pool_refused_jobs_total", refused, ONE, "Jobs refused because the queue was full."),
    QUEUES("skerry_pool_wait_seconds_total", waited_ns, NS, "Time for which jobs waited."),
    QUEUES("skerry_pool_work_seconds_total", worked_ns, NS, "Time for which jobs ran."),

    {"skerry_database_statements_total", NULL, SERVER(grid.db.statements), ONE, "SQL statements run by the pools."},
    {"skerry_database_commits_total", NULL, SERVER(grid.db.commits), ONE, "Transactions committed."},
    {"skerry_database_conflicts_total", NULL, SERVER(grid.db.conflicts), ONE, "Transactions run again after meeting another writer."},
    {"skerry_database_failures_total", NULL, SERVER(grid.db.failures), ONE, "Statements and transactions that failed for a fault of the database."},
};

static const struct series CERTIFICATE_SERIES =
    {"skerry_certificate_expiry_time_seconds", NULL, SERVER(http.certificate_expiry_unix_s), ONE, "When the HTTPS certificate expires, in Unix time."};

static const struct series REGION_SERIES[] = {
    {"skerry_region_agents", "state=\"root\"", REGION(root_agents), ONE, "Agents: with an avatar here, looking in from next door, or on their way in."},
    {"skerry_region_agents", "state=\"child\"", REGION(child_agents), ONE, NULL},
    {"skerry_region_agents", "state=\"arriving\"", REGION(arriving_agents), ONE, NULL},
    {"skerry_region_max_agents", NULL, REGION(agent_limit), ONE, "The limit on root agents."},
    {"skerry_region_stalled_agents", NULL, REGION(stalled_agents), ONE, "Agents that have been on their way in for over 10 s."},
    {"skerry_region_arrivals_total", NULL, REGION(totals.arrivals), ONE, "Avatars that have arrived."},
    {"skerry_region_stalls_total", NULL, REGION(totals.stalls), ONE, "Agents that have stalled on their way in."},
    {"skerry_region_objects", NULL, REGION(objects), ONE, "Objects, apart from attachments."},
    {"skerry_region_prims", "place=\"world\"", REGION(prims), ONE, "Prims."},
    {"skerry_region_prims", "place=\"worn\"", REGION(worn_prims), ONE, NULL},
    {"skerry_region_parcels", NULL, REGION(parcels), ONE, "Parcels."},

    {"skerry_region_cpu_seconds_total", NULL, REGION(processor_ns), NS, "Processor time of the region's thread."},
    {"skerry_region_time_dilation_ratio", NULL, REGION(load.punctuality), ONE, "1 if the region's thread keeps time, and less if it is held up."},
    {"skerry_region_mailbox_delay_seconds", NULL, REGION(answer_ns), NS, "How long this scrape waited for the region's thread."},

    {"skerry_region_datagrams_total", "direction=\"in\"", REGION(traffic.datagrams_received), ONE, "UDP datagrams."},
    {"skerry_region_datagrams_total", "direction=\"out\"", REGION(traffic.datagrams_sent), ONE, NULL},
    {"skerry_region_udp_bytes_total", "direction=\"in\"", REGION(traffic.bytes_received), ONE, "Bytes in UDP datagrams."},
    {"skerry_region_udp_bytes_total", "direction=\"out\"", REGION(traffic.bytes_sent), ONE, NULL},
    {"skerry_region_lost_datagrams_total", NULL, REGION(totals.lost_datagrams), ONE, "Reliable datagrams that viewers did not acknowledge in time."},
    {"skerry_region_dropped_datagrams_total", "reason=\"malformed\"", REGION(traffic.malformed), ONE, "Datagrams dropped on this machine."},
    {"skerry_region_dropped_datagrams_total", "reason=\"unknown_sender\"", REGION(traffic.unknown_sender), ONE, NULL},
    {"skerry_region_dropped_datagrams_total", "reason=\"refused\"", REGION(traffic.refused), ONE, NULL},
    {"skerry_region_dropped_datagrams_total", "reason=\"too_long\"", REGION(socket.truncated), ONE, NULL},
    {"skerry_region_dropped_datagrams_total", "reason=\"receive_buffer\"", REGION(socket.kernel_drops), ONE, NULL},
    {"skerry_region_dropped_datagrams_total", "reason=\"send_failure\"", REGION(socket.send_failures), ONE, NULL},
    {"skerry_region_mean_round_trip_seconds", NULL, REGION(mean_round_trip_ms), MS, "The mean of viewers' round trips."},
    {"skerry_region_max_round_trip_seconds", NULL, REGION(max_round_trip_ms), MS, "The longest of viewers' round trips."},
    {"skerry_region_queued_bytes", NULL, REGION(queued_bytes), ONE, "Messages that wait to be sent to viewers."},
    {"skerry_region_queued_entities", NULL, REGION(queued_entities), ONE, "Updates of prims and avatars that viewers are owed."},
    {"skerry_region_unacknowledged_datagrams", NULL, REGION(unacknowledged), ONE, "Reliable datagrams in flight."},

    {"skerry_region_unsaved_objects", NULL, REGION(unsaved_objects), ONE, "Edited objects that wait to be saved."},
    {"skerry_region_saves_total", "outcome=\"saved\"", REGION(saves), ONE, "Batches of edits."},
    {"skerry_region_saves_total", "outcome=\"failed\"", REGION(failed_saves), ONE, NULL},
    {"skerry_region_saving_failing", NULL, REGION(is_saving_failing), ONE, "1 while edits are refused because saving fails."},
};
// clang-format on

static double value_of(const struct series *series, const void *figures)
{
    const void *field = (const char *)figures + series->offset;
    switch (series->type) {
    case FIELD_BOOL:
        return *(const bool *)field;
    case FIELD_U32:
        return *(const uint32_t *)field;
    case FIELD_U64:
        return (double)*(const uint64_t *)field;
    case FIELD_I64:
        return (double)*(const int64_t *)field;
    default:
        return (double)*(const float *)field;
    }
}

static void print_heading(FILE *out, const char *name, const char *help)
{
    const bool is_counter = strcmp(strrchr(name, '_'), "_total") == 0;
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
            is_counter ? "counter" : "gauge");
}

static void print_label_value(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\\"\n", *text))
            fputc('\\', out);
        fputc(*text == '\n' ? 'n' : *text, out);
    }
}

/* `region_name` is NULL for the server's own figures. */
static void print_series(FILE *out, const struct series *series, const char *region_name,
                         const void *figures)
{
    if (series->help)
        print_heading(out, series->name, series->help);
    fputs(series->name, out);
    if (region_name) {
        fputs("{region=\"", out);
        print_label_value(out, region_name);
        fprintf(out, "\"%s%s}", series->label ? "," : "", series->label ? series->label : "");
    } else if (series->label) {
        fprintf(out, "{%s}", series->label);
    }
    fprintf(out, " %.15g\n", value_of(series, figures) / series->per_unit);
}

void metrics_print(FILE *out, const struct server_figures *server,
                   struct region_figures *const *regions, size_t region_count)
{
    print_heading(out, "skerry_build_info", "Always 1; the label gives the version.");
    fputs("skerry_build_info{version=\"" SKERRY_VERSION "\"} 1\n", out);
    for (size_t i = 0; i < sizeof SERVER_SERIES / sizeof SERVER_SERIES[0]; i++)
        print_series(out, &SERVER_SERIES[i], NULL, server);
    if (server->http.certificate_expiry_unix_s)
        print_series(out, &CERTIFICATE_SERIES, NULL, server);

    print_heading(out, "skerry_regions", "Regions that this server runs.");
    fprintf(out, "skerry_regions %zu\n", region_count + (size_t)server->silent_regions);
    for (size_t i = 0; i < sizeof REGION_SERIES / sizeof REGION_SERIES[0]; i++) {
        struct series series = REGION_SERIES[i];
        for (size_t r = 0; r < region_count; r++, series.help = NULL)
            print_series(out, &series, regions[r]->name, regions[r]);
    }
}
