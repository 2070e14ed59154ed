/* The workloads about coming in: receiving the scene, and a rush of logins. */
#include "load/fleet.h"
#include "load/workloads.h"

#define NEAR_M 32.0F
#define SETTLING SECONDS(2)

/* The bystander walks in a circle and pings, so any pause in the answers is the server's. */
static void post_bystander(struct squad bystander)
{
    struct fleet *fleet = bystander.fleet;
    squad_enter(bystander, ENTRY_PLAZA);
    if (squad_count(bystander, VIEWER_PRESENT) == 0)
        give_up("the bystander did not get in");
    fleet->findings.crowd.walkers[bystander.first].gait = GAIT_CIRCLE;
    fleet->viewers[bystander.first].next_ping = 0;
    fleet_run_for(fleet, SETTLING);
    fleet->findings.crowd.measuring = true;
}

static void report_bystander(struct squad bystander)
{
    struct findings *findings = &bystander.fleet->findings;
    findings->crowd.measuring = false;
    histogram_add(&findings->crowd.circling_gaps,
                  clock_us() - findings->crowd.walkers[bystander.first].pose_time);
    report_histogram("bystander_update_gap", &findings->crowd.circling_gaps);
    report_histogram("bystander_ping", &findings->circling_pings);
}

static void fill_cache(struct squad filler, struct squad joiners)
{
    struct fleet *fleet = filler.fleet;
    fleet->viewers[filler.first].cache = CACHE_FILL;
    squad_enter(filler, ENTRY_CENTRE);
    squad_await_scene(filler);
    squad_leave(filler);
    fleet_run_for(fleet, SETTLING);
    for (unsigned number = joiners.first; number < joiners.end; number++)
        fleet->viewers[number].cache = CACHE_WARM;
}

static double seconds_to_receive(const struct viewer *viewer, float range_m, uint32_t *prims)
{
    lludp_vec3 centre = {PLAZA_CENTRE_M, PLAZA_CENTRE_M, 0};
    const struct scene *scene = &viewer->findings->scene;
    time_us done = scene_time_within(scene, viewer->number, centre, range_m, prims);
    return *prims ? (double)(done - viewer->connected) / 1e6 : 0;
}

/* Times are the slowest client's, and are left out unless every client has every prim. */
static void report_scene(struct squad joiners, struct meter spent)
{
    const struct fleet *fleet = joiners.fleet;
    const struct findings *findings = &fleet->findings;
    double clients = joiners.end - joiners.first, prims = 0, bytes = 0, object_bytes = 0;
    double near_s = 0, all_s = 0;
    uint32_t near_prims = 0, all_prims;
    for (unsigned number = joiners.first; number < joiners.end; number++) {
        const struct viewer *viewer = &fleet->viewers[number];
        prims += findings->scene.held[number];
        bytes += (double)viewer->scene_bytes;
        object_bytes += (double)viewer->scene_object_bytes;
        near_s = fmax(near_s, seconds_to_receive(viewer, NEAR_M, &near_prims));
        all_s = fmax(all_s, seconds_to_receive(viewer, INFINITY, &all_prims));
    }
    report("prims_missing", clients * fleet->options->prims - prims);
    report("prims_unexpected", (double)findings->scene.unexpected);
    if (prims > 0 && prims == clients * fleet->options->prims) {
        report("near_prims", near_prims);
        report("near_s", near_s);
        report("all_s", all_s);
        report("bytes_per_client", bytes / clients);
        report("time_over_throttle_limit",
               all_s / (bytes / clients * 8 / (fleet->options->throttle_kbit * 1000)));
    }
    report("object_bytes_per_prim", object_bytes / prims);
    report("server_cpu_s", spent.server_cpu_s);
    report("server_cpu_us_per_prim", spent.server_cpu_s * 1e6 / prims);
    report("resent_percent", 100 * spent.resent / spent.datagrams);
    report("client_cpu_percent", 100 * spent.client_cpu_s / spent.time_s);
    if (fleet->options->warm) {
        report("cache_hits", (double)findings->cache_hits);
        report("cache_misses", (double)findings->cache_misses);
    }
}

void run_join(const struct options *options)
{
    unsigned clients = (unsigned)options->clients;
    struct fleet *fleet = fleet_create(options, clients + options->warm + options->bystander);
    struct squad joiners = {fleet, 0, clients}, bystander = {fleet, fleet->size - 1, fleet->size};
    if (options->warm)
        fill_cache((struct squad){fleet, clients, clients + 1}, joiners);
    if (options->bystander)
        post_bystander(bystander);

    struct meter before = fleet_meter(fleet);
    squad_enter(joiners, ENTRY_LOG_IN_ONLY);
    report("server_login_cpu_s", fleet_meter_since(fleet, before).server_cpu_s);

    before = fleet_meter(fleet);
    squad_enter(joiners, ENTRY_RUSH);
    squad_await_scene(joiners);
    struct meter spent = fleet_meter_since(fleet, before);
    if (options->bystander)
        report_bystander(bystander);
    report_scene(joiners, spent);
    fleet_report_memory(fleet);
    fleet_finish(fleet);
}

void run_logins(const struct options *options)
{
    unsigned clients = (unsigned)options->clients;
    struct fleet *fleet = fleet_create(options, clients + 1);
    struct squad bystander = {fleet, clients, clients + 1};
    post_bystander(bystander);

    struct meter before = fleet_meter(fleet);
    squad_enter((struct squad){fleet, 0, clients}, ENTRY_RUSH);
    struct meter spent = fleet_meter_since(fleet, before);
    report("all_present_s", spent.time_s);
    report("server_cpu_s", spent.server_cpu_s);
    fleet_run_for(fleet, SETTLING);
    report_bystander(bystander);
    fleet_report_memory(fleet);
    fleet_finish(fleet);
}
